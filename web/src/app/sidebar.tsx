import { useQuery } from '@tanstack/react-query';
import { Link, useLocation, useNavigate } from '@tanstack/react-router';
import { Activity, Files, FolderGit2, HardDrive, History, Keyboard, Pin, Settings, TriangleAlert } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { SidebarSessions } from '../features/history/sidebar-sessions.tsx';
import { SearchPalette } from '../features/search/search-palette.tsx';
import { statusQuery } from '../lib/common-queries.ts';
import { formatNumber } from '../lib/format.ts';
import { useShortcut } from '../lib/shortcuts.ts';
import { IconButton } from '../ui/controls/button.tsx';
import { Badge } from '../ui/feedback/badge.tsx';
import { ProgressBar } from '../ui/feedback/progress-bar.tsx';
import { SIDEBAR_ROW, SidebarLabel } from '../ui/layout/sidebar-button.tsx';
import logo from './logo.svg';

const ShortcutsDialog = lazy(async () => ({ default: (await import('./shortcuts-dialog.tsx')).ShortcutsDialog }));

const SCREENS = [
  { name: 'history', icon: History, keys: 'g h' },
  { name: 'workspace', icon: FolderGit2, keys: 'g w' },
  { name: 'files', icon: Files, keys: 'g f' },
  { name: 'pinned', icon: Pin, keys: 'g p' },
  { name: 'storage', icon: HardDrive, keys: 'g s' },
  { name: 'activity', icon: Activity, keys: 'g a' },
] as const;
const SETTINGS = { name: 'settings', icon: Settings, keys: 'g ,' } as const;

function ScreenLink({ name, icon, keys }: (typeof SCREENS)[number] | typeof SETTINGS): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const inSession = useLocation({ select: ({ pathname }) => pathname === '/' || pathname.startsWith('/sessions/') });
  const label = t(`nav.${name}`);
  useShortcut({ keys, label, group: 'navigation' }, () => navigate({ to: `/${name}` }));
  return (
    <Link
      to={`/${name}`}
      preload="intent"
      title={label}
      aria-current={name === 'history' && inSession ? 'page' : undefined}
      className={SIDEBAR_ROW}
    >
      <SidebarLabel icon={icon} label={label} />
    </Link>
  );
}

function SidebarFooter(): ReactNode {
  const { t } = useTranslation();
  const status = useQuery(statusQuery).data;
  const [showingShortcuts, showShortcuts] = useState(false);
  useShortcut({ keys: '?', label: t('shortcuts.title'), group: 'general' }, () => showShortcuts(true));
  return (
    <div className="mt-auto shrink-0 p-2 wide:border-t">
      {status?.indexing && (
        <div className="space-y-1.5 px-2 py-2">
          <div className="flex justify-between text-muted text-xs tabular-nums max-wide:hidden">
            {t('shell.indexing')}
            {status.progress && (
              <span>{[status.progress.done, status.progress.total].map(formatNumber).join(' / ')}</span>
            )}
          </div>
          <ProgressBar label={t('shell.indexing')} progress={status.progress} />
        </div>
      )}
      {status && status.problemCount > 0 && (
        <Link to="/settings" hash="problems" activeOptions={{ includeHash: true }} className={SIDEBAR_ROW}>
          <SidebarLabel icon={TriangleAlert} label={t('count.problems', { count: status.problemCount })} />
        </Link>
      )}
      <div className="wide:grid grid-cols-[1fr_auto] items-center gap-1">
        <ScreenLink {...SETTINGS} />
        <IconButton
          icon={Keyboard}
          label={t('shortcuts.title')}
          keys="?"
          className="max-wide:w-full"
          onClick={() => showShortcuts(true)}
        />
      </div>
      <Suspense>{showingShortcuts && <ShortcutsDialog onClose={() => showShortcuts(false)} />}</Suspense>
    </div>
  );
}

export function Sidebar(): ReactNode {
  const { t } = useTranslation();
  const demo = useQuery({ ...statusQuery, select: (status) => status.demo }).data;
  return (
    <aside className="flex w-12.25 shrink-0 flex-col border-r bg-canvas wide:w-62">
      <div className="flex h-12 shrink-0 items-center gap-2 px-3.5">
        <Link to="/" className="flex shrink-0 items-center gap-2 rounded font-semibold text-base tracking-tight">
          <img src={logo} alt="" className="size-5" />
          <span className="max-wide:sr-only">Rewindow</span>
        </Link>
        {demo && (
          <Badge tone="accent" title={t('shell.demoHint')} className="max-wide:hidden">
            {t('shell.demo')}
          </Badge>
        )}
      </div>
      <nav aria-label={t('nav.label')} className="space-y-px px-2 pb-2">
        <SearchPalette />
        <div className="grid gap-px wide:grid-cols-2">
          {SCREENS.map((screen) => (
            <ScreenLink key={screen.name} {...screen} />
          ))}
        </div>
      </nav>
      <SidebarSessions />
      <SidebarFooter />
    </aside>
  );
}
