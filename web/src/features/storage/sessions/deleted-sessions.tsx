import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { CircleCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import {
  type DeletedSession,
  getReclaimable,
  type Reclaimable,
  type UnreferencedData,
} from '../../../../../shared/api/storage.ts';
import { formatBytes, formatDay, titleOf } from '../../../lib/format.ts';
import { localText } from '../../../lib/language.ts';
import { queryFor } from '../../../lib/query.ts';
import { Button } from '../../../ui/controls/button.tsx';
import { AgentBadge } from '../../../ui/facts/agent-badge.tsx';
import { Time } from '../../../ui/facts/time.tsx';
import { Badge } from '../../../ui/feedback/badge.tsx';
import { EmptyState, Loaded } from '../../../ui/feedback/states.tsx';
import { Section } from '../../../ui/layout/page.tsx';
import { type Column, Table } from '../../../ui/layout/table.tsx';
import { CleanButton } from '../cleanup/clean-button.tsx';
import { MEASURED } from '../queries.ts';
import { useGrowingLimit } from '../use-growing-limit.ts';
import { RemainsDialog } from './remains-dialog.tsx';
import { SessionCell, ShowMore, useChosenSessions } from './session-cells.tsx';

function DeletedTable({ reclaimable, children }: { reclaimable: Reclaimable; children: ReactNode }): ReactNode {
  const { t } = useTranslation(['storage', 'common']);
  const { items, jointBytes } = reclaimable;
  const chosen = useChosenSessions(items);
  const [looked, setLooked] = useState<DeletedSession>();
  const columns: Column<DeletedSession>[] = [
    chosen.column,
    {
      header: t('sorts.title'),
      layout: 'fill',
      cell: (row) => (
        <SessionCell session={row}>
          <span className="truncate font-medium">{titleOf(row)}</span>
          {row.keptBecause.map((reason) => (
            <Badge key={reason} title={t(`keptHints.${reason}`)}>
              {t(`kept.${reason}`)}
            </Badge>
          ))}
        </SessionCell>
      ),
    },
    {
      header: t('deleted.why'),
      cell: ({ deletedBecause }) =>
        deletedBecause && (
          <span className="text-muted" title={t(`common:deletedReasons.${deletedBecause}`)}>
            {t(`deleted.reasons.${deletedBecause}`)}
          </span>
        ),
    },
    {
      header: t('sorts.updatedAtMs'),
      layout: 'end',
      cell: (row) => <Time atMs={row.updatedAtMs} format={formatDay} className="text-muted" />,
    },
    { header: t('columns.frees'), layout: 'end', cell: (row) => formatBytes(row.freedBytes) },
    {
      header: t('columns.actions'),
      hideHeader: true,
      layout: 'end',
      cell: (row) => (
        <span className="flex justify-end gap-1">
          <Button size="sm" variant="ghost" onClick={() => setLooked(row)}>
            {t('deleted.look')}
          </Button>
          <CleanButton size="sm" request={{ kind: 'cleanup', sessionIds: [row.id] }}>
            {t('clean.one')}
          </CleanButton>
        </span>
      ),
    },
  ];
  const someChosen = chosen.ids.length > 0;
  const action = items.length > 0 && (
    <CleanButton
      request={someChosen ? { kind: 'cleanup', sessionIds: chosen.ids } : { kind: 'cleanup', unreferenced: false }}
      onCleaned={chosen.clear}
    >
      {someChosen ? t('clean.chosen', { count: chosen.ids.length }) : t('clean.all')}
    </CleanButton>
  );
  return (
    <Section title={t('views.deleted')} description={t('deleted.hint')} actions={action}>
      {items.length === 0 ? (
        <EmptyState icon={CircleCheck} title={t('deleted.none')} />
      ) : (
        <Table label={t('views.deleted')} columns={columns} rows={items} keyOf={({ id }) => id} />
      )}
      {children}
      {jointBytes > 0 && <p className="text-muted text-xs">{t('deleted.joint', { size: formatBytes(jointBytes) })}</p>}
      {looked && <RemainsDialog session={looked} onClose={() => setLooked(undefined)} />}
    </Section>
  );
}

function UnreferencedTable({ items }: { items: UnreferencedData[] }): ReactNode {
  const { t } = useTranslation('storage');
  const nameOf = ({ label }: UnreferencedData) => (label ? localText(label) : t('clean.otherData'));
  const columns: Column<UnreferencedData>[] = [
    { header: t('columns.name'), layout: 'fill', cell: (item) => <span title={nameOf(item)}>{nameOf(item)}</span> },
    { header: t('columns.store'), cell: ({ source }) => <AgentBadge source={source} /> },
    { header: t('columns.frees'), layout: 'end', cell: ({ freedBytes }) => formatBytes(freedBytes) },
  ];
  const action = (
    <CleanButton request={{ kind: 'cleanup', sessionIds: [], unreferenced: true }}>{t('clean.one')}</CleanButton>
  );
  return (
    <Section title={t('unreferenced.title')} description={t('unreferenced.hint')} actions={action}>
      <Table label={t('unreferenced.title')} columns={columns} rows={items} keyOf={(item) => JSON.stringify(item)} />
    </Section>
  );
}

export function DeletedSessions(): ReactNode {
  const { limit, canGrow, grow } = useGrowingLimit(50);
  const query = useQuery({
    ...queryFor(getReclaimable, { query: { limit } }, MEASURED),
    placeholderData: keepPreviousData,
  });
  return (
    <Loaded query={query}>
      {(reclaimable) => (
        <>
          <DeletedTable reclaimable={reclaimable}>
            <ShowMore shown={canGrow && reclaimable.nextCursor !== null} busy={query.isFetching} onClick={grow} />
          </DeletedTable>
          {reclaimable.unreferenced.length > 0 && <UnreferencedTable items={reclaimable.unreferenced} />}
        </>
      )}
    </Loaded>
  );
}
