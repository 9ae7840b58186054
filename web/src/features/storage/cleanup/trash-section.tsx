import { useMutation, useQuery } from '@tanstack/react-query';
import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { getTrash, putTrashSettings, type Trash } from '../../../../../shared/api/plans.ts';
import { formatBytes } from '../../../lib/format.ts';
import { undo } from '../../../lib/plans.ts';
import { queryFor, useAction } from '../../../lib/query.ts';
import { Button } from '../../../ui/controls/button.tsx';
import { Time } from '../../../ui/facts/time.tsx';
import { Badge } from '../../../ui/feedback/badge.tsx';
import { EmptyState, ErrorNotice, Loaded } from '../../../ui/feedback/states.tsx';
import { showToast } from '../../../ui/layers/toasts.tsx';
import { Card, CardRow, Section } from '../../../ui/layout/page.tsx';
import { type Column, Table } from '../../../ui/layout/table.tsx';
import { DaysSelect } from '../retention/limit-select.tsx';
import { CleanButton } from './clean-button.tsx';
import { HeldSection } from './held-section.tsx';

type Item = Trash['items'][number];

function TrashContents({ trash }: { trash: Trash }): ReactNode {
  const { t } = useTranslation('storage');
  const putBack = useMutation({ mutationFn: undo, onSuccess: () => showToast('success', t('trash.wasPutBack')) });
  const save = useAction(putTrashSettings, ['settings']);
  const columns: Column<Item>[] = [
    {
      header: t('columns.name'),
      layout: 'fill',
      cell: ({ kind, subject, automatic }) => (
        <span className="flex items-center gap-2">
          <span className="font-medium">{t(kind === 'retention' ? 'trash.retention' : 'trash.cleanup')}</span>
          <span className="truncate text-muted">{subject.title}</span>
          {automatic && <Badge>{t('trash.automatic')}</Badge>}
        </span>
      ),
    },
    {
      header: t('columns.when'),
      layout: 'end',
      cell: (item) => <Time atMs={item.startedAtMs} className="text-muted" />,
    },
    { header: t('columns.size'), layout: 'end', cell: ({ trashBytes }) => formatBytes(trashBytes) },
    {
      header: t('columns.actions'),
      hideHeader: true,
      layout: 'end',
      cell: ({ id, undoable }) => (
        <span className="flex justify-end gap-1">
          {undoable && (
            <Button size="sm" busy={putBack.isPending && putBack.variables === id} onClick={() => putBack.mutate(id)}>
              {t('trash.putBack')}
            </Button>
          )}
          <CleanButton size="sm" variant="ghost" request={{ kind: 'empty-trash', operationIds: [id] }}>
            {t('trash.delete')}
          </CleanButton>
        </span>
      ),
    },
  ];
  const action = (trash.items.length > 0 || trash.unusedVaultBytes > 0) && (
    <CleanButton variant="danger" icon={Trash2} request={{ kind: 'empty-trash' }}>
      {t('trash.empty')}
    </CleanButton>
  );
  return (
    <Section title={t('views.trash')} description={t('trash.hint')} actions={action}>
      {trash.items.length === 0 ? (
        <EmptyState icon={Trash2} title={t('trash.none')} />
      ) : (
        <Table label={t('views.trash')} columns={columns} rows={trash.items} keyOf={({ id }) => id} />
      )}
      <ErrorNotice error={putBack.error} />
      {trash.unusedVaultBytes > 0 && (
        <p className="text-muted text-xs">{t('trash.unusedVault', { size: formatBytes(trash.unusedVaultBytes) })}</p>
      )}
      <Card>
        <CardRow title={t('trash.after')} hint={t('trash.afterHint')}>
          <DaysSelect
            label={t('trash.after')}
            offLabel={t('trash.never')}
            presets={[1, 7, 14, 30, 90]}
            value={trash.emptyAfterDays}
            onChange={(emptyAfterDays) => save.mutate({ body: { emptyAfterDays } })}
          />
        </CardRow>
      </Card>
      <ErrorNotice error={save.error} />
    </Section>
  );
}

export function TrashSection(): ReactNode {
  const trash = useQuery(queryFor(getTrash, {}, { topics: ['operations', 'storage', 'settings'] }));
  return (
    <>
      <Loaded query={trash}>{(data) => <TrashContents trash={data} />}</Loaded>
      <HeldSection />
    </>
  );
}
