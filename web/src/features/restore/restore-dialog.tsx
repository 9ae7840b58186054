import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { Outcome } from '../../../../shared/api/plans.ts';
import type { FileChoices } from '../../../../shared/api/restore.ts';
import { lastingEffects } from '../../../../shared/effects.ts';
import { promptLine } from '../../lib/format.ts';
import { useApplyPlan, usePlan } from '../../lib/plans.ts';
import { useDebounced } from '../../lib/use-debounced.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { Button } from '../../ui/controls/button.tsx';
import { ErrorNotice, LoadingState } from '../../ui/feedback/states.tsx';
import { Dialog } from '../../ui/layers/dialog.tsx';
import { toastOutcome } from '../../ui/layers/undo-toast.ts';
import { ApplyStatus } from './apply-status.tsx';
import type { Request } from './choices.ts';
import { ConversationNote, FilesPreview, LeftAsItIs, Refusals } from './restore-preview.tsx';
import { Verdict } from './verdict.tsx';
import { VersionOptions } from './version-options.tsx';

export function RestoreDialog({ initial, onClose }: { initial: Request; onClose(): void }): ReactNode {
  const { t } = useTranslation(['restore', 'common']);
  const shortPath = useShortPath();
  const [request, setRequest] = useState(initial);
  const [choices, onChoose] = useState<FileChoices>({});
  const folder = request.kind === 'save-copy' ? request.folder : '';
  const planned = useDebounced(folder);
  const [isConfirmed, setConfirmed] = useState(false);
  // The verdict is on show and the button says "partly", so pressing it is the explicit choice.
  const query = usePlan({
    ...request,
    ...(request.kind === 'save-copy' && { folder: planned }),
    ...choices,
    bestEffort: true,
  });
  const plan = query.error ? undefined : query.data;
  const preview = plan?.restore;
  const files = preview?.files ?? [];
  const { kind } = request;
  const name = kind === 'restore-files' && request.attempt ? 'attempt' : 'workspaceId' in request ? 'workspace' : kind;
  const turn = preview ? `#${preview.turn.number}` : '';
  const apply = useApplyPlan((outcome: Outcome) => {
    const lasting = kind === 'redo' ? [] : lastingEffects(preview?.effects ?? []);
    const reminder = lasting.length > 0 ? t('effects.remain', { count: lasting.length }) : undefined;
    const message = t(outcome.partial ? 'done.partly' : `done.${name}`, {
      turn,
      folder: shortPath(preview?.folder ?? ''),
    });
    toastOutcome(message, outcome, reminder, preview?.note);
    onClose();
  });

  const isLarge = kind === 'save-copy' || (preview ? files.length > 0 : kind !== 'keep');
  const isSettled = !query.isFetching && planned === folder;
  const isReady = isSettled && plan?.blockers.length === 0 && plan.steps.length > 0;
  // A copy replaces no file unasked, so a click that comes before the plan for a new folder is meant for that plan.
  const awaitsFolder = kind === 'save-copy' && !isSettled;
  const applyIfReady = useEffectEvent(() => isReady && apply.mutate(plan.id));
  useEffect(() => {
    if (!isConfirmed || !isSettled) return;
    setConfirmed(false);
    applyIfReady();
  }, [isConfirmed, isSettled]);
  const error = query.error ?? apply.error;
  const footer = (
    <>
      <ApplyStatus plan={plan} isApplying={apply.isPending} {...{ choices, onChoose }} />
      <Button onClick={onClose}>{t('common:cancel')}</Button>
      <Button
        variant="primary"
        disabled={!isReady && !awaitsFolder}
        busy={apply.isPending || isConfirmed}
        onClick={() => setConfirmed(true)}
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
        onChange={(next) => {
          setRequest(next);
          onChoose({});
          setConfirmed(false);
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
      {preview && isLarge && <FilesPreview isRedo={kind === 'redo'} {...{ preview, choices, onChoose }} />}
      {preview && isLarge && kind !== 'save-copy' && (
        <ConversationNote preview={preview} className="border-t px-4 py-2" />
      )}
      {preview && !isLarge && preview.refusals.length === 0 && (
        <>
          <p>{kind === 'keep' ? t('keeps', { count: preview.turnNumbers.length }) : t('noFiles')}</p>
          <LeftAsItIs isRedo={kind === 'redo'} preview={preview} />
          {kind !== 'keep' && <ConversationNote preview={preview} />}
        </>
      )}
    </Dialog>
  );
}
