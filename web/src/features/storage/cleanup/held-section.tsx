import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { type Held, listHeld, putHeld } from '../../../../../shared/api/plans.ts';
import { titleOfOperation } from '../../../lib/describe-operation.ts';
import { formatBytes } from '../../../lib/format.ts';
import { queryFor, useAction } from '../../../lib/query.ts';
import { Button } from '../../../ui/controls/button.tsx';
import { Time } from '../../../ui/facts/time.tsx';
import { Badge } from '../../../ui/feedback/badge.tsx';
import { ErrorNotice } from '../../../ui/feedback/states.tsx';
import { Section } from '../../../ui/layout/page.tsx';
import { type Column, Table } from '../../../ui/layout/table.tsx';
import { useGrowingLimit } from '../use-growing-limit.ts';

/** The copies that restores keep so that they can be undone. Shows only while there are any. */
export function HeldSection(): ReactNode {
  const { t } = useTranslation(['storage', 'common']);
  const { data: held, error } = useQuery(queryFor(listHeld, {}, { topics: ['operations'] }));
  const change = useAction(putHeld, ['operations']);
  const { limit, grow } = useGrowingLimit(10);
  if (!held?.items.length) return <ErrorNotice error={error} />;
  const columns: Column<Held>[] = [
    {
      header: t('columns.name'),
      layout: 'fill',
      cell: (item) => (
        <span className="flex items-center gap-2">
          <Link to="/activity" search={{ operation: item.id }} className="shrink-0 font-medium hover:underline">
            {titleOfOperation(item)}
          </Link>
          <span className="truncate text-muted">{item.subject.title}</span>
          {item.released && <Badge tone="warn">{t('held.released')}</Badge>}
        </span>
      ),
    },
    {
      header: t('columns.when'),
      layout: 'end',
      cell: (item) => <Time atMs={item.startedAtMs} className="text-muted" />,
    },
    { header: t('columns.size'), layout: 'end', cell: ({ heldBytes }) => formatBytes(heldBytes) },
    {
      header: t('columns.actions'),
      hideHeader: true,
      layout: 'end',
      cell: ({ id, released }) => (
        <Button size="sm" onClick={() => change.mutate({ body: { released: !released, operationIds: [id] } })}>
          {t(released ? 'held.keep' : 'held.release')}
        </Button>
      ),
    },
  ];
  const releaseAll = held.items.some(({ released }) => !released) && (
    <Button onClick={() => change.mutate({ body: { released: true } })}>{t('held.releaseAll')}</Button>
  );
  return (
    <Section
      title={t('held.title')}
      description={t('held.hint', { size: formatBytes(held.totalBytes) })}
      actions={releaseAll}
    >
      <Table label={t('held.title')} columns={columns} rows={held.items.slice(0, limit)} keyOf={({ id }) => id} />
      {held.items.length > limit && <Button onClick={grow}>{t('common:showMore')}</Button>}
      <ErrorNotice error={change.error} />
    </Section>
  );
}
