import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { Outcome } from '../../../../shared/api/plans.ts';
import type { FileChoices } from '../../../../shared/api/restore.ts';
import { doubtsOf } from '../../lib/describe-operation.ts';
import { promptLine } from '../../lib/format.ts';
import { localText } from '../../lib/language.ts';
import { undo, useApplyPlan, usePlan } from '../../lib/plans.ts';
import { useDebounced } from '../../lib/use-debounced.ts';
import { Button } from '../../ui/controls/button.tsx';
import { CommandLine } from '../../ui/controls/copy-button.tsx';
import { Field, Input } from '../../ui/controls/input.tsx';
import { Segmented } from '../../ui/controls/segmented.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';
import { ErrorNotice, LoadingState } from '../../ui/feedback/states.tsx';
import { Dialog } from '../../ui/layers/dialog.tsx';
import { showToast } from '../../ui/layers/toasts.tsx';
import { ApplyStatus } from './apply-status.tsx';
import { FolderVerdict, NoteEditor } from './continue-parts.tsx';
import { WAYS, type Way, whyNot } from './continuing.ts';
import { FilesPreview, Refusals } from './restore-preview.tsx';
import { Verdict } from './verdict.tsx';

interface ContinueDialogProps {
  checkpoint: { id: string; number: number; prompt: string };
  initialWay: Way;
  initialFolder: string;
  onClose(): void;
}

function ReadyDialog({ outcome, onClose }: { outcome: Outcome; onClose(): void }): ReactNode {
  const { t } = useTranslation(['restore', 'common', 'operations']);
  const undoing = useMutation({
    mutationFn: () => undo(outcome.operationId),
    onSuccess: () => {
      showToast('success', t('operations:undone'));
      onClose();
    },
  });
  const footer = (
    <>
      {outcome.operation.undoable && (
        <Button busy={undoing.isPending} onClick={() => undoing.mutate()}>
          {t('common:undo')}
        </Button>
      )}
      <Button variant="primary" onClick={onClose}>
        {t('continuing.done')}
      </Button>
    </>
  );
  return (
    <Dialog title={t('continuing.ready')} description={t('continuing.readyHint')} {...{ footer, onClose }}>
      <CommandLine command={outcome.resume?.line ?? ''} />
      {outcome.resume?.hint && <p>{localText(outcome.resume.hint)}</p>}
      {outcome.partial && (
        <Notice tone="warn" title={t('done.partly')}>
          {doubtsOf(outcome.operation)}
        </Notice>
      )}
      <ErrorNotice error={undoing.error} />
    </Dialog>
  );
}

function PlanDialog({
  checkpoint,
  initialWay,
  initialFolder,
  onApplied,
  onClose,
}: ContinueDialogProps & { onApplied(outcome: Outcome): void }): ReactNode {
  const { t } = useTranslation(['restore', 'common']);
  const [way, setWay] = useState(initialWay);
  const [side, setSide] = useState<'before' | 'after'>(initialWay === 'folder' ? 'before' : 'after');
  const [choices, onChoose] = useState<FileChoices>({});
  const [summary, setSummary] = useState(false);
  const [typed, type] = useState<{ folder: string; note?: string }>({ folder: initialFolder });
  const settled = useDebounced(typed);
  const lacksFolder = way === 'folder' && settled.folder.trim() === '';
  const query = usePlan(
    lacksFolder
      ? undefined
      : {
          ...{ kind: 'continue', checkpointId: checkpoint.id, side, summary, note: settled.note, bestEffort: true },
          ...(way === 'both' && { files: true, ...choices }),
          ...(way === 'folder' && { folder: settled.folder }),
        },
  );
  const apply = useApplyPlan(onApplied);
  const plan = query.error || lacksFolder ? undefined : query.data;
  const { restore, continuation } = plan ?? {};
  const isLarge = way === 'both' && restore !== undefined && restore.files.length > 0;
  const isReady = plan?.blockers.length === 0 && !query.isFetching && typed === settled;
  const { doubts = [], gaps = [] } = continuation?.folder ?? {};
  const isPartial = restore?.verdict.isWhole === false || doubts.length + gaps.length > 0;

  /** The note is about the choice that was made, so another choice starts it afresh. */
  const afresh =
    <Value,>(set: (value: Value) => void) =>
    (value: Value): void => {
      set(value);
      type({ folder: typed.folder });
    };
  const options = (
    <div className="flex flex-wrap gap-2">
      <Segmented
        label={t('continuing.way')}
        value={way}
        options={WAYS.map((value) => ({ value, label: t(`continuing.ways.${value}`) }))}
        onChange={afresh<Way>(setWay)}
      />
      <Segmented
        label={t('options.version')}
        value={side}
        options={(['before', 'after'] as const).map((value) => ({ value, label: t(`options.${value}`) }))}
        onChange={(chosen) => {
          afresh(setSide)(chosen);
          onChoose({});
        }}
      />
    </div>
  );
  const problems = (
    <>
      <ErrorNotice error={query.error ?? apply.error} />
      {continuation?.hindrance && <Notice tone="danger" title={whyNot(continuation.hindrance)} />}
    </>
  );
  const note = continuation && continuation.turnCount > 0 && (
    <NoteEditor
      note={typed.note ?? continuation.note}
      rows={isLarge ? 3 : 6}
      onEdit={(text) => type({ ...typed, note: text })}
      summary={summary}
      onSummary={afresh(setSummary)}
    />
  );
  const footer = (
    <>
      <ApplyStatus plan={plan} isApplying={apply.isPending} {...{ choices, onChoose }} />
      <Button onClick={onClose}>{t('common:cancel')}</Button>
      <Button
        variant="primary"
        disabled={!isReady}
        busy={apply.isPending}
        onClick={() => plan && apply.mutate(plan.id)}
      >
        {t(isPartial ? 'continuing.confirmPartly' : `continuing.confirm.${way}`)}
      </Button>
    </>
  );

  return (
    <Dialog
      title={t(`continuing.titles.${side}`, { number: checkpoint.number })}
      description={<p className="truncate">{promptLine(checkpoint.prompt)}</p>}
      size={isLarge ? 'lg' : 'md'}
      flush={isLarge}
      {...{ footer, onClose }}
    >
      <div className={isLarge ? 'space-y-2 border-b px-5 py-2' : 'space-y-3'}>
        {options}
        {way === 'folder' && (
          <Field label={t('options.folder')}>
            <Input
              className="font-mono text-xs"
              value={typed.folder}
              onChange={(event) => type({ ...typed, folder: event.target.value })}
            />
          </Field>
        )}
        {problems}
      </div>
      {query.isLoading && <LoadingState label={t('planning')} />}
      {restore && <Refusals preview={restore} banner={isLarge} />}
      {restore && <Verdict preview={restore} banner={isLarge} />}
      {isLarge && <FilesPreview preview={restore} {...{ choices, onChoose }} />}
      {continuation?.folder && <FolderVerdict folder={continuation.folder} />}
      {continuation && !continuation.hindrance && !isLarge && (
        <p className="text-muted">
          {continuation.turnCount > 0
            ? t('continuing.holds', { count: continuation.turnCount })
            : t('continuing.holdsNothing')}{' '}
          {way !== 'folder' && t('continuing.noFileChanges')}
        </p>
      )}
      {note && <div className={isLarge ? 'shrink-0 border-t px-5 py-3' : undefined}>{note}</div>}
    </Dialog>
  );
}

/** Previews a new session, and ends with the command that opens it. */
export function ContinueDialog(props: ContinueDialogProps): ReactNode {
  const [outcome, setOutcome] = useState<Outcome>();
  return outcome ? (
    <ReadyDialog outcome={outcome} onClose={props.onClose} />
  ) : (
    <PlanDialog {...props} onApplied={setOutcome} />
  );
}
