import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { Link, useNavigate, useParams } from '@tanstack/react-router';
import clsx from 'clsx';
import { Archive, Bot, GitFork, Pin, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Session } from '../../../../shared/model.ts';
import { daysAgo, formatDay, formatMonth, titleOf } from '../../lib/format.ts';
import { toSession } from '../../lib/links.ts';
import { folderName } from '../../lib/paths.ts';
import { useShortcut } from '../../lib/shortcuts.ts';
import { useHomeOf } from '../../lib/use-home-of.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { AgentBadge } from '../../ui/facts/agent-badge.tsx';
import { Loaded } from '../../ui/feedback/states.tsx';
import { VirtualList } from '../../ui/layout/virtual-list.tsx';
import { sessionsQuery } from './queries.ts';
import type { SessionFilters } from './session-filters.tsx';
import { withHeadings } from './with-headings.ts';

function SessionSigns({ session }: { session: Session }): ReactNode {
  const { t } = useTranslation(['history', 'common']);
  const signs = [
    { when: session.forkedFrom, Icon: GitFork, label: t('sessions.fork') },
    { when: session.subagentOf, Icon: Bot, label: t('common:changedBy.subagent') },
    { when: session.pinnedCount > 0, Icon: Pin, label: t('sessions.hasPins') },
    { when: session.state === 'archived', Icon: Archive, label: t('common:sessionStates.archived') },
    { when: session.state === 'deleted', Icon: Trash2, label: t('common:sessionStates.deleted') },
  ].filter(({ when }) => when);
  const running = t('common:sessionStates.running');
  return (
    <>
      {signs.map(({ Icon, label }) => (
        <span key={label} role="img" aria-label={label} title={label} className="text-muted">
          <Icon className="size-3" />
        </span>
      ))}
      {session.running && (
        <span
          role="img"
          aria-label={running}
          title={running}
          className="m-0.75 size-1.5 shrink-0 rounded-full bg-added ring-3 ring-added/20"
        />
      )}
    </>
  );
}

function SessionRow({ session, detail, current }: { session: Session; detail: string; current: boolean }): ReactNode {
  const home = useHomeOf()(session);
  return (
    <Link
      {...toSession(session.id)}
      title={session.title}
      className={clsx('block rounded-md px-2 py-1.25 -outline-offset-2', current ? 'bg-selected' : 'hover:bg-subtle')}
    >
      <span className="flex items-center gap-1.5">
        <span className={clsx('flex-1 truncate', current && 'font-medium', session.state !== 'live' && 'text-muted')}>
          {titleOf(session)}
        </span>
        <SessionSigns session={session} />
      </span>
      <span className="flex items-center gap-1.5 text-muted text-xs">
        <AgentBadge source={session.source} />
        {session.siblings.length > 0 && <span className="shrink-0">+{session.siblings.length}</span>}
        <span className="ml-auto max-w-1/2 shrink-0 truncate">{detail}</span>
      </span>
      {home && (
        <span title={home} className="block truncate text-2xs text-muted">
          {home}
        </span>
      )}
    </Link>
  );
}

/** The sessions that pass the filters, the one that is open, and keys to step through them. */
export function useSessionList({ order, source, state }: SessionFilters) {
  const { t } = useTranslation('history');
  const navigate = useNavigate();
  const openId = useParams({ strict: false, select: (params) => params.sessionId });
  const only = state === 'running' ? { running: true } : { state };
  const query = useInfiniteQuery({ ...sessionsQuery({ order, source, ...only }), placeholderData: keepPreviousData });
  const sessions = query.data ?? [];

  const position = sessions.findIndex(({ id, siblings }) => id === openId || siblings.some(({ id }) => id === openId));
  const step = (by: number) => () => {
    const session = sessions[position + by];
    if (session) void navigate(toSession(session.id));
  };
  useShortcut({ keys: 'J', label: t('sessions.next'), group: 'general' }, step(1));
  useShortcut({ keys: 'K', label: t('sessions.previous'), group: 'general' }, step(-1));
  return { query, currentId: sessions[position]?.id };
}

type SessionListProps = ReturnType<typeof useSessionList> & { filters: SessionFilters };

export function SessionList({ query, currentId, filters: { order, source, state } }: SessionListProps): ReactNode {
  const { t } = useTranslation('history');
  const shortPath = useShortPath();

  function headingOf({ workspace, updatedAtMs }: Session): string {
    if (order === 'workspace') return workspace ? shortPath(workspace) : t('sessions.noWorkspace');
    if (!(updatedAtMs > 0)) return t('sessions.noDate');
    const days = daysAgo(updatedAtMs);
    if (days <= 1) return formatDay(Math.min(updatedAtMs, Date.now()));
    if (days <= 30) return t('sessions.lastDays', { days: days <= 7 ? 7 : 30 });
    return formatMonth(updatedAtMs);
  }
  const detailOf = ({ workspace, updatedAtMs }: Session) =>
    order === 'date' ? folderName(workspace ?? '') : updatedAtMs > 0 ? formatDay(updatedAtMs) : '';
  const rows = withHeadings(query.data ?? [], headingOf);

  return (
    <Loaded query={query}>
      {() =>
        rows.length === 0 ? (
          <p className="px-4 py-2 text-muted text-xs">{t(source || state ? 'sessions.noMatch' : 'sessions.none')}</p>
        ) : (
          <VirtualList
            label={t('sessions.title')}
            items={rows}
            keyOf={({ key }) => key}
            rowHeight={46}
            activeKey={currentId}
            pages={query}
            arrowKeys
            className="min-h-0 flex-1 px-2 pb-2"
          >
            {({ item, isHeading }, index) =>
              isHeading ? (
                <div
                  className={clsx('truncate px-2 pb-1 font-medium text-2xs text-muted', index > 0 ? 'pt-3' : 'pt-1')}
                >
                  {headingOf(item)}
                </div>
              ) : (
                <SessionRow session={item} detail={detailOf(item)} current={item.id === currentId} />
              )
            }
          </VirtualList>
        )
      }
    </Loaded>
  );
}
