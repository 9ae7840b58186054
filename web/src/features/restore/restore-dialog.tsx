import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { Outcome } from '../../../../shared/api/plans.ts';
import type { FileChoices, RestoreFile } from '../../../../shared/api/restore.ts';
import { lastingEffects } from '../../../../shared/effects.ts';
import { promptLine } from '../../lib/format.ts';
import { useApplyPlan, usePlan } from '../../lib/plans.ts';
import { usePlanProgress } from '../../lib/server-events.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { ProgressBar } from '../../ui/progress-bar.tsx';
import { ErrorNotice, LoadingState } from '../../ui/states.tsx';
import { toastOutcome } from '../../ui/undo-toast.ts';
import { decide } from './choices.ts';
import type { ChoiceProps } from './restore-files.tsx';
import { ConversationNote, FilesPreview, LeftAsItIs, Refusals } from './restore-preview.tsx';
import type { Request } from './use-restore-dialog.tsx';
import { Verdict } from './verdict.tsx';
import { VersionOptions } from './version-options.tsx';

/** Counts the files that wait for a decision, and offers one for all of them. */
function Undecided({ files, choices, onChoose }: ChoiceProps & { files: RestoreFile[] }): ReactNode {
  const { t } = useTranslation('restore');
  const forAll = (decision: 'merge' | 'overwrite' | 'skip') =>
    (decision === 'skip' || files.every(({ offers, skipReason }) => !skipReason && offers.includes(decision))) && (
      <Button size="sm" onClick={() => onChoose(decide(choices, files, [decision, 'outside']))}>
        {t(`all.${decision}`)}
      </Button>
    );
  return (
    <>
      <span className="mr-1 truncate font-medium text-warn">{t('undecided', { count: files.length })}</span>
      {files.length > 1 && (
        <>
          {forAll('merge')}
          {forAll('overwrite')}
          {forAll('skip')}
        </>
      )}
    </>
  );
}

export function RestoreDialog({ initial, onClose }: { initial: Request; onClose(): void }): ReactNode {
  const { t } = useTranslation(['restore', 'common']);
  const shortPath = useShortPath();
  const [request, setRequest] = useState(initial);
  const [choices, onChoose] = useState<FileChoices>({});
  const [typing, setTyping] = useState(false);
  // The verdict is on show and the button says "partly", so pressing it is the explicit choice.
  const query = usePlan({ ...request, ...choices, bestEffort: true });
  const plan = query.error ? undefined : query.data;
  const preview = plan?.restore;
  const files = preview?.files ?? [];
  const { kind } = request;
  const name = kind === 'restore-files' && request.attempt ? 'attempt' : kind;
  const turn = preview ? `#${preview.turn.number}` : '';
  const progress = usePlanProgress(plan?.id);
  const apply = useApplyPlan((outcome: Outcome) => {
    const folder = shortPath(preview?.folder ?? '');
    const lasting = kind === 'redo' ? [] : lastingEffects(preview?.effects ?? []);
    const reminder = lasting.length > 0 ? t('effects.remain', { count: lasting.length }) : undefined;
    toastOutcome(t(outcome.partial ? 'done.partly' : `done.${name}`, { turn, folder }), outcome, reminder);
    onClose();
  });

  const isLarge = kind === 'save-copy' || (preview ? files.length > 0 : kind !== 'keep');
  const undecided = preview?.refusals.length ? [] : files.filter(({ blocked }) => blocked);
  const isReady = plan && plan.blockers.length === 0 && plan.steps.length > 0 && !query.isFetching && !typing;
  const error = query.error ?? apply.error;
  const footer = (
    <>
      <div role="status" className="mr-auto flex min-w-0 flex-1 items-center gap-2 pr-4 text-muted text-xs">
        {apply.isPending && <ProgressBar label={t('applying')} progress={progress} />}
        {!apply.isPending && undecided.length > 0 && <Undecided files={undecided} {...{ choices, onChoose }} />}
      </div>
      <Button onClick={onClose}>{t('common:cancel')}</Button>
      <Button
        variant="primary"
        disabled={!isReady}
        busy={apply.isPending}
        onClick={() => plan && apply.mutate(plan.id)}
      >
        {t(preview?.verdict.isWhole === false ? 'confirm.partly' : `confirm.${name}`)}
      </Button>
    </>
  );
  const description = (
    <p className="flex min-h-5 gap-3">
      <span className="truncate">{preview && promptLine(preview.turn.prompt)}</span>
      {kind !== 'save-copy' && preview?.folder && (
        <span className="max-w-[40%] shrink-0 truncate border-l pl-3">{shortPath(preview.folder)}</span>
      )}
    </p>
  );

  return (
    <Dialog
      title={t(`titles.${name}`, { turn })}
      size={isLarge ? 'lg' : 'md'}
      flush={isLarge}
      {...{ description, footer, onClose }}
    >
      <VersionOptions
        request={request}
        onTyping={setTyping}
        onChange={(next) => {
          setRequest(next);
          onChoose({});
        }}
      />
      {error && (
        <div className={isLarge ? 'border-b p-3' : undefined}>
          <ErrorNotice error={error} />
        </div>
      )}
      {query.isPending && <LoadingState label={t('planning')} />}
      {preview && <Refusals preview={preview} banner={isLarge} />}
      {preview && kind !== 'keep' && <Verdict preview={preview} banner={isLarge} />}
      {preview && isLarge && <FilesPreview {...{ kind, preview, choices, onChoose }} />}
      {preview && !isLarge && preview.refusals.length === 0 && (
        <>
          <p>{kind === 'keep' ? t('keeps', { count: preview.turnNumbers.length }) : t('noFiles')}</p>
          <LeftAsItIs kind={kind} preview={preview} />
          {kind !== 'keep' && <ConversationNote preview={preview} />}
        </>
      )}
    </Dialog>
  );
}
