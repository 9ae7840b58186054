import { useRouter } from '@tanstack/react-router';
import { MessagesSquare } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { preference } from '../../lib/preference.ts';
import { Popover } from '../../ui/popover.tsx';
import { SidebarButton } from '../../ui/sidebar-button.tsx';
import { SessionFilterBar, type SessionFilters } from './session-filters.tsx';
import { SessionList, useSessionList } from './session-list.tsx';

const orderPreference = preference('session-order', ['date', 'workspace']);

/** The list of sessions. Where the sidebar is a rail of icons, it opens from a button. */
export function SidebarSessions(): ReactNode {
  const { t } = useTranslation('history');
  const router = useRouter();
  const [open, setOpen] = useState(false);
  const [filters, setFilters] = useState<SessionFilters>({ order: orderPreference.get() });
  const list = useSessionList(filters);
  useEffect(() => router.subscribe('onBeforeNavigate', () => setOpen(false)), [router]);

  function change(changed: Partial<SessionFilters>): void {
    if (changed.order) orderPreference.set(changed.order);
    setFilters({ ...filters, ...changed });
  }
  const content = (
    <>
      <SessionFilterBar filters={filters} onChange={change} />
      <SessionList filters={filters} {...list} />
    </>
  );
  return (
    <>
      <div className="flex min-h-0 flex-1 flex-col border-t max-wide:hidden">{content}</div>
      <div className="wide:hidden border-t p-2">
        <Popover
          open={open}
          onOpenChange={setOpen}
          side="right"
          label={t('sessions.title')}
          trigger={<SidebarButton icon={MessagesSquare} label={t('sessions.title')} />}
          className="flex h-160 w-76 flex-col"
        >
          {content}
        </Popover>
      </div>
    </>
  );
}
