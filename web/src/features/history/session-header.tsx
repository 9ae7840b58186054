import { useQuery } from '@tanstack/react-query';
import { Link, useNavigate } from '@tanstack/react-router';
import { Bot, Folder, GitFork, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { SessionDetail } from '../../../../shared/api/history.ts';
import { listProblems } from '../../../../shared/api/status.ts';
import { HISTORY, useSources } from '../../lib/common-queries.ts';
import { titleOf } from '../../lib/format.ts';
import { toSession } from '../../lib/links.ts';
import { allItemsFor } from '../../lib/query.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { Menu, MenuItem } from '../../ui/controls/menu.tsx';
import { Select } from '../../ui/controls/select.tsx';
import { AgentBadge } from '../../ui/facts/agent-badge.tsx';
import { Expiry } from '../../ui/facts/expiry.tsx';
import { Badge } from '../../ui/feedback/badge.tsx';
import { ProtectionLink } from '../../ui/feedback/protection-link.tsx';

const FACT = 'inline-flex min-w-0 max-w-full items-center gap-1.5';

interface RelativesProps {
  icon: LucideIcon;
  label: string;
  sessions: { id: string; title: string }[];
}

/** A link to one related session, or a menu of several. */
function Relatives({ icon: Icon, label, sessions }: RelativesProps): ReactNode {
  const navigate = useNavigate();
  const [first, second] = sessions;
  if (!first) return null;
  if (!second) {
    return (
      <span className={FACT}>
        <Icon className="size-3" />
        <span className="shrink-0">{label}</span>
        <Link {...toSession(first.id)} className="link truncate">
          {titleOf(first)}
        </Link>
      </span>
    );
  }
  const trigger = (
    <button type="button" className={FACT}>
      <Icon className="size-3" />
      <span className="link">{label}</span>
    </button>
  );
  return (
    <Menu align="start" trigger={trigger}>
      {sessions.map((session) => (
        <MenuItem key={session.id} icon={Icon} onSelect={() => navigate(toSession(session.id))}>
          {titleOf(session)}
        </MenuItem>
      ))}
    </Menu>
  );
}

/** Switches between the stores that recorded one conversation. */
function StoreSwitch({ session }: { session: SessionDetail }): ReactNode {
  const { t } = useTranslation('history');
  const navigate = useNavigate();
  const records = [session, ...session.siblings];
  const options = useSources().flatMap(({ source, label }) =>
    records.filter((record) => record.source === source).map(({ id }) => ({ value: id, label })),
  );
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: Select renders the control
    <label className="flex items-center gap-2 pt-1 text-xs">
      <span className="shrink-0 text-muted">{t('session.recordedBy')}</span>
      <Select value={session.id} options={options} onChange={(id) => navigate(toSession(id))} className="flex-1" />
    </label>
  );
}

function ProblemsLink({ sessionId }: { sessionId: string }): ReactNode {
  const { t } = useTranslation();
  const count = useQuery(allItemsFor(listProblems, { query: { sessionId } }, { ...HISTORY, sessionId })).data?.length;
  if (!count) return null;
  return (
    <Link to="/settings" hash="problems" className={`${FACT} text-warn hover:underline`}>
      <TriangleAlert className="size-3" />
      {t('count.problems', { count })}
    </Link>
  );
}

export function SessionHeader({ session, actions }: { session: SessionDetail; actions: ReactNode }): ReactNode {
  const { t } = useTranslation(['history', 'common', 'protection']);
  const shortPath = useShortPath();
  const { workspace, forkedFrom, subagentOf, forks, subagents } = session;
  return (
    <header className="shrink-0 space-y-1.5 px-4 pt-2.5 pb-3">
      <div className="-mr-2 flex items-start gap-2">
        <h1
          title={session.agentTitle === null ? session.title : t('session.agentTitle', { title: session.agentTitle })}
          className="wrap-anywhere mt-0.75 line-clamp-2 min-w-0 flex-1 font-semibold text-base"
        >
          {titleOf(session)}
        </h1>
        <div className="flex h-7 shrink-0 items-center">{actions}</div>
      </div>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5 text-muted text-xs">
        {session.running && <Badge tone="success">{t('common:sessionStates.running')}</Badge>}
        {session.state !== 'live' && (
          <Badge tone={session.state === 'deleted' ? 'danger' : 'neutral'}>
            {t(session.keptByRewindow ? 'protection:kept' : `common:sessionStates.${session.state}`)}
          </Badge>
        )}
        {workspace && (
          <span title={workspace} className={FACT}>
            <Folder className="size-3" />
            <span className="truncate">{shortPath(workspace)}</span>
          </span>
        )}
        {session.siblings.length === 0 && <AgentBadge source={session.source} />}
        <Expiry of={session} />
        <ProtectionLink path={workspace} />
        <ProblemsLink sessionId={session.id} />
        <Relatives icon={GitFork} label={t('session.forkedFrom')} sessions={forkedFrom ? [forkedFrom] : []} />
        <Relatives icon={Bot} label={t('session.subagentOf')} sessions={subagentOf ? [subagentOf] : []} />
        <Relatives icon={GitFork} label={t('session.forks', { count: forks.length })} sessions={forks} />
        <Relatives icon={Bot} label={t('session.subagents', { count: subagents.length })} sessions={subagents} />
      </div>
      {session.deletedBecause && (
        <p className="text-muted text-xs">{t(`common:deletedReasons.${session.deletedBecause}`)}</p>
      )}
      {session.keptByRewindow && <p className="text-muted text-xs">{t('protection:keptHint')}</p>}
      {session.siblings.length > 0 && <StoreSwitch session={session} />}
    </header>
  );
}
