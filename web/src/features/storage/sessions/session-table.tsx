import { keepPreviousData, useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { ArrowDown, ArrowUp, ListX, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import {
  type AgentUsage,
  listSessionUsage,
  NO_WORKSPACE,
  type SessionUsage,
  type UsageSort,
} from '../../../../../shared/api/storage.ts';
import { workspacesQuery } from '../../../lib/common-queries.ts';
import { formatBytes, formatDay, titleOf } from '../../../lib/format.ts';
import { toSession } from '../../../lib/links.ts';
import { pagesFor } from '../../../lib/query.ts';
import { useShortPath } from '../../../lib/use-short-path.ts';
import { Button } from '../../../ui/controls/button.tsx';
import { Select } from '../../../ui/controls/select.tsx';
import { Time } from '../../../ui/facts/time.tsx';
import { Badge } from '../../../ui/feedback/badge.tsx';
import { EmptyState, Loaded } from '../../../ui/feedback/states.tsx';
import { Section } from '../../../ui/layout/page.tsx';
import { type Column, Table } from '../../../ui/layout/table.tsx';
import { CleanButton } from '../cleanup/clean-button.tsx';
import { MEASURED } from '../queries.ts';
import { type StorageSearch, toStorage } from '../storage-search.ts';
import { formatDayName } from '../usage/days.ts';
import { SessionCell, ShowMore, useChosenSessions } from './session-cells.tsx';

function useRefine(): (change: StorageSearch) => void {
  const search = useSearch({ from: '/storage' });
  const navigate = useNavigate();
  return (change) => navigate({ ...toStorage({ ...search, ...change }), replace: true });
}

function Filters({ agents }: { agents: AgentUsage[] }): ReactNode {
  const { t } = useTranslation('storage');
  const { agent = '', workspace = '', day } = useSearch({ from: '/storage' });
  const refine = useRefine();
  const short = useShortPath();
  const workspaces = useQuery(workspacesQuery).data ?? [];
  return (
    <>
      <Select
        aria-label={t('columns.agent')}
        value={agent}
        options={[
          { value: '', label: t('sessions.allAgents') },
          ...agents.map(({ id, name }) => ({ value: id, label: name })),
        ]}
        onChange={(chosen) => refine({ agent: chosen || undefined })}
      />
      <Select
        aria-label={t('columns.workspace')}
        className="max-w-64"
        value={workspace}
        options={[
          { value: '', label: t('sessions.allWorkspaces') },
          ...workspaces.map(({ id, path }) => ({ value: id, label: short(path) })),
          ...(workspace === NO_WORKSPACE ? [{ value: workspace, label: t('parts.noWorkspace') }] : []),
        ]}
        onChange={(chosen) => refine({ workspace: chosen || undefined })}
      />
      {day && (
        <Button onClick={() => refine({ day: undefined })}>
          {t('sessions.onDay', { day: formatDayName(day) })}
          <X />
        </Button>
      )}
    </>
  );
}

export function SessionTable({ agents }: { agents: AgentUsage[] }): ReactNode {
  const { t } = useTranslation(['storage', 'common']);
  const { agent, workspace, day, sort = 'checkpointBytes', order = 'desc' } = useSearch({ from: '/storage' });
  const refine = useRefine();
  const sessions = useInfiniteQuery({
    ...pagesFor(listSessionUsage, { query: { agent, workspace, day, sort, order } }, MEASURED),
    placeholderData: keepPreviousData,
  });
  const chosen = useChosenSessions(sessions.data ?? []);

  function sortable(key: UsageSort, cell: Column<SessionUsage>['cell']): Column<SessionUsage> {
    const isSorted = key === sort;
    const ascends = isSorted ? order === 'desc' : key === 'title';
    const Arrow = order === 'asc' ? ArrowUp : ArrowDown;
    return {
      header: t(`sorts.${key}`),
      layout: key === 'title' ? 'fill' : 'end',
      sorted: isSorted ? (order === 'asc' ? 'ascending' : 'descending') : undefined,
      control: (
        <button
          type="button"
          className="inline-flex items-center gap-1 hover:text-ink"
          onClick={() => refine({ sort: key, order: ascends ? 'asc' : 'desc' })}
        >
          {t(`sorts.${key}`)}
          {isSorted && <Arrow className="size-3" />}
        </button>
      ),
      cell,
    };
  }
  const sizeOf = (sizeBytes: number) =>
    sizeBytes > 0 ? formatBytes(sizeBytes) : <span className="text-muted">–</span>;
  const columns = [
    chosen.column,
    sortable('title', (row) => (
      <SessionCell session={row}>
        <Link {...toSession(row.id)} className="truncate font-medium hover:underline">
          {titleOf(row)}
        </Link>
        {row.state !== 'live' && <Badge>{t(`common:sessionStates.${row.state}`)}</Badge>}
      </SessionCell>
    )),
    sortable('updatedAtMs', (row) => <Time atMs={row.updatedAtMs} format={formatDay} className="text-muted" />),
    sortable('checkpointBytes', ({ checkpointBytes, place }) =>
      checkpointBytes > 0 ? (
        <Link {...toStorage(place)} title={t('sessions.byFile')} className="link">
          {formatBytes(checkpointBytes)}
        </Link>
      ) : (
        sizeOf(0)
      ),
    ),
    sortable('ownBytes', (row) => sizeOf(row.ownBytes)),
    sortable('sharedBytes', (row) => sizeOf(row.sharedBytes)),
  ];
  return (
    <Section title={t('views.sessions')} description={t('sessions.hint')}>
      <div className="flex flex-wrap items-center gap-2">
        <Filters agents={agents} />
        <CleanButton
          className="ml-auto"
          disabled={chosen.ids.length === 0}
          request={{ kind: 'cleanup', sessionIds: chosen.ids }}
          onCleaned={chosen.clear}
        >
          {t('clean.chosen', { count: chosen.ids.length })}
        </CleanButton>
      </div>
      <Loaded query={sessions}>
        {(rows) =>
          rows.length === 0 ? (
            <EmptyState icon={ListX} title={t('sessions.none')} />
          ) : (
            <Table label={t('views.sessions')} columns={columns} rows={rows} keyOf={({ id }) => id} />
          )
        }
      </Loaded>
      <ShowMore
        shown={sessions.hasNextPage}
        busy={sessions.isFetchingNextPage}
        onClick={() => sessions.fetchNextPage()}
      />
    </Section>
  );
}
