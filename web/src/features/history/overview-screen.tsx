import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { Link, useSearch } from '@tanstack/react-router';
import clsx from 'clsx';
import { Folder, ListFilter } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { ListedCheckpoint } from '../../../../shared/api/history.ts';
import { statusQuery } from '../../lib/common-queries.ts';
import { formatNumber, promptLine, titleOf } from '../../lib/format.ts';
import { toCheckpoint, toSession } from '../../lib/links.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { AgentBadge } from '../../ui/facts/agent-badge.tsx';
import { Time } from '../../ui/facts/time.tsx';
import { TurnBadges, TurnSize } from '../../ui/facts/turn-facts.tsx';
import { EmptyState, Loaded } from '../../ui/feedback/states.tsx';
import { Page } from '../../ui/layout/page.tsx';
import { VirtualList } from '../../ui/layout/virtual-list.tsx';
import { NothingYet } from './nothing-yet.tsx';
import { countsQuery, overviewQuery } from './queries.ts';
import { STATUS_FILTERS, type StatusFilter } from './status-filter.ts';
import { withHeadings } from './with-headings.ts';

function Counters(): ReactNode {
  const { t } = useTranslation('history');
  const counts = useQuery(countsQuery).data;
  return (
    <nav
      aria-label={t('filters.byStatus')}
      className="grid shrink-0 grid-cols-3 gap-2 border-b px-5 py-3 sm:grid-cols-6"
    >
      {[undefined, ...STATUS_FILTERS].map((status) => {
        const name = status ?? 'all';
        return (
          <Link
            key={name}
            to="/history"
            search={{ status }}
            activeOptions={{ explicitUndefined: true }}
            title={t(`filterHints.${name}`)}
            className="group flex-1 rounded-lg border px-3 py-2 hover:bg-canvas aria-[current=page]:border-accent/50 aria-[current=page]:bg-accent-soft"
          >
            <span className="block text-muted text-xs group-aria-[current=page]:text-accent-ink">
              {t(`filters.${name}`)}
            </span>{' '}
            <span className={clsx('block font-semibold text-lg tabular-nums', !counts?.[name] && 'text-muted')}>
              {counts ? formatNumber(counts[name]) : '–'}
            </span>
          </Link>
        );
      })}
    </nav>
  );
}

function SessionHeading({ session }: Pick<ListedCheckpoint, 'session'>): ReactNode {
  const shortPath = useShortPath();
  return (
    <Link
      {...toSession(session.id)}
      className="flex h-9 items-center gap-3 border-b bg-canvas px-5 -outline-offset-2 hover:bg-subtle"
    >
      <h2 className="truncate font-semibold">{titleOf(session)}</h2>
      {session.workspace && (
        <span className="flex min-w-0 shrink-[3] items-center gap-1.5 text-muted text-xs max-sm:hidden">
          <Folder className="size-3" />
          <span className="truncate">{shortPath(session.workspace)}</span>
        </span>
      )}
      <span className="ml-auto flex shrink-0">
        <AgentBadge source={session.source} />
      </span>
    </Link>
  );
}

function CheckpointRow({ turn }: { turn: ListedCheckpoint }): ReactNode {
  return (
    <Link
      {...toCheckpoint(turn)}
      className="flex h-9 items-center gap-2 border-b px-5 -outline-offset-2 hover:bg-canvas"
    >
      <span className="min-w-8 shrink-0 text-muted tabular-nums">#{turn.number}</span>
      <span className={clsx('truncate', (turn.fileCount === 0 || turn.abandoned) && 'text-muted')}>
        {promptLine(turn.prompt)}
      </span>
      <TurnBadges turn={turn} />
      <span className="ml-auto flex shrink-0 gap-1.5 pl-4 text-muted text-xs max-sm:hidden">
        <TurnSize turn={turn} />
      </span>
      <span className="w-32 shrink-0 text-right text-muted text-xs tabular-nums max-sm:hidden">
        <Time atMs={turn.startedAtMs} />
      </span>
    </Link>
  );
}

function CheckpointList({ filter }: { filter: StatusFilter | undefined }): ReactNode {
  const { t } = useTranslation('history');
  const query = useInfiniteQuery(overviewQuery(filter));
  return (
    <Loaded query={query}>
      {(turns) =>
        turns.length === 0 ? (
          <EmptyState icon={ListFilter} title={t(filter ? 'filters.noMatch' : 'overview.none')}>
            {filter && t(`filterHints.${filter}`)}
          </EmptyState>
        ) : (
          <VirtualList
            label={t('overview.label')}
            items={withHeadings(turns, ({ sessionId }) => sessionId)}
            keyOf={({ key }) => key}
            rowHeight={36}
            pages={query}
            arrowKeys
          >
            {({ item, isHeading }) =>
              isHeading ? <SessionHeading session={item.session} /> : <CheckpointRow turn={item} />
            }
          </VirtualList>
        )
      }
    </Loaded>
  );
}

export function OverviewScreen(): ReactNode {
  const { t } = useTranslation(['history', 'common']);
  const filter = useSearch({ from: '/history', select: ({ status }) => status });
  const status = useQuery(statusQuery).data;
  if (status?.sessionCount === 0) return <NothingYet status={status} />;
  const description = status && t('overview.description', { count: status.sessionCount });
  return (
    <Page title={t('common:nav.history')} description={description} layout="fill">
      <Counters />
      <CheckpointList key={filter} filter={filter} />
    </Page>
  );
}
