import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { Range } from '../../../../shared/api/compare.ts';
import { BranchBlocker } from '../../../../shared/api/export.ts';
import type { Plan } from '../../../../shared/api/plans.ts';
import { type ExportFormat, selectForExport } from '../../../../shared/export-selection.ts';
import { comparisonQuery } from '../../lib/comparison-query.ts';
import { turnList } from '../../lib/format.ts';
import { useApplyPlan, usePlan } from '../../lib/plans.ts';
import { useDebounced } from '../../lib/use-debounced.ts';
import { Button } from '../../ui/controls/button.tsx';
import { Field, Input } from '../../ui/controls/input.tsx';
import { Segmented } from '../../ui/controls/segmented.tsx';
import { GapsNotice } from '../../ui/feedback/gaps-notice.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';
import { ErrorNotice, LoadingState } from '../../ui/feedback/states.tsx';
import { Dialog } from '../../ui/layers/dialog.tsx';
import { toastOutcome } from '../../ui/layers/undo-toast.ts';
import { download } from './download.ts';
import { ExportNotesView } from './export-notes.tsx';

export interface ExportSubject {
  range: Range;
  /** Suggests the name of a branch. */
  title: string;
  format?: ExportFormat;
}

const FORMATS = ['patch', 'zip', 'branch'] as const;

function branchNameFor(title: string): string {
  const words = title
    .slice(0, 200)
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? ['changes'];
  return `rewindow/${[...words.slice(0, 5).join('-')].slice(0, 40).join('')}`;
}

function BranchFields({ name, onName, plan }: { name: string; onName(name: string): void; plan?: Plan }): ReactNode {
  const { t } = useTranslation('find');
  const blocker = BranchBlocker.safeParse(plan?.blockers[0]?.code).data;
  const subjects = plan?.branch?.subjects ?? [];
  return (
    <>
      <Field label={t('export.branchName')} error={blocker && t(`export.blockers.${blocker}`)}>
        <Input value={name} maxLength={200} onChange={(event) => onName(event.target.value)} />
      </Field>
      {subjects.length > 0 && (
        <div className="space-y-1 text-xs">
          <h3 className="font-medium">{t('export.commits', { count: subjects.length })}</h3>
          <ol className="list-inside list-decimal space-y-1 rounded-md border px-3 py-2 marker:text-muted">
            {subjects.map((subject, position) => (
              <li key={position} className="truncate">
                {subject}
              </li>
            ))}
          </ol>
          <p className="text-muted">{t('export.startCommit')}</p>
        </div>
      )}
    </>
  );
}

export function ExportDialog({ range, title, onClose, ...subject }: ExportSubject & { onClose(): void }): ReactNode {
  const { t } = useTranslation(['find', 'common']);
  const [format, setFormat] = useState(subject.format ?? 'patch');
  const [kept, setKept] = useState<string[]>([]);
  const [typedName, setName] = useState<string>();
  const name = typedName ?? branchNameFor(title);
  const choice = { omitSecrets: true, keep: kept.join(',') };
  const comparison = useQuery(comparisonQuery(range));

  const isBranch = format === 'branch';
  const hasTurns = comparison.data?.turnCount !== 0;
  const plannedName = useDebounced(name.trim());
  const wantsPlan = isBranch && hasTurns && comparison.isSuccess && plannedName !== '';
  const plan = usePlan(wantsPlan ? { kind: 'save-branch', name: plannedName, ...range, keep: choice.keep } : undefined);
  const apply = useApplyPlan((outcome) => {
    toastOutcome(t('export.branchSaved', { name: plannedName }), outcome);
    onClose();
  });
  const save = useMutation({ mutationFn: download, onSuccess: onClose });

  const notes = isBranch
    ? plan.data?.branch
    : comparison.data && selectForExport(comparison.data.files, { ...choice, format }).notes;
  const undoneTurns = plan.data?.branch?.undoneTurns ?? [];
  const planIsReady =
    wantsPlan && !plan.isFetching && !plan.error && plannedName === name.trim() && plan.data?.blockers.length === 0;
  const error = comparison.error ?? (isBranch ? (plan.error ?? apply.error) : save.error);
  const footer = (
    <>
      <span className="mr-auto text-muted">{notes && t('common:count.files', { count: notes.fileCount })}</span>
      <Button onClick={onClose}>{t('common:cancel')}</Button>
      <Button
        variant="primary"
        busy={save.isPending || apply.isPending}
        disabled={isBranch ? !planIsReady : !notes?.fileCount}
        onClick={() =>
          isBranch ? plan.data && apply.mutate(plan.data.id) : save.mutate({ ...range, ...choice, format })
        }
      >
        {t(`export.confirm.${format}`)}
      </Button>
    </>
  );
  return (
    <Dialog title={t('export.title')} footer={footer} onClose={onClose}>
      <Segmented<ExportFormat>
        label={t('export.format')}
        value={format}
        options={FORMATS.map((value) => ({ value, label: t(`export.formats.${value}`) }))}
        onChange={setFormat}
      />
      <p className="text-muted">{t(`export.hints.${format}`)}</p>
      {isBranch &&
        (hasTurns ? (
          <BranchFields name={name} onName={setName} plan={plan.data} />
        ) : (
          <Notice tone="warn">{t('export.noTurns')}</Notice>
        ))}
      {isBranch && undoneTurns.length > 0 && <Notice>{t('export.undone', { turns: turnList(undoneTurns) })}</Notice>}
      <GapsNotice gaps={(isBranch ? plan.data?.branch : comparison.data)?.gaps ?? []} />
      {notes ? (
        <ExportNotesView notes={notes} kept={kept} onKeep={setKept} />
      ) : (
        (comparison.isFetching || plan.isFetching) && <LoadingState />
      )}
      <ErrorNotice error={error} />
    </Dialog>
  );
}
