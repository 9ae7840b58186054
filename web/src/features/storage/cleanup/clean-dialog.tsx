import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { PlanRequest } from '../../../../../shared/api/plans.ts';
import { errorCodeOf } from '../../../lib/api.ts';
import { formatBytes } from '../../../lib/format.ts';
import { useApplyPlan, usePlan } from '../../../lib/plans.ts';
import { usePlanProgress } from '../../../lib/server-events.ts';
import { Button } from '../../../ui/controls/button.tsx';
import { Checkbox } from '../../../ui/controls/toggles.tsx';
import { Notice } from '../../../ui/feedback/notice.tsx';
import { ProgressBar } from '../../../ui/feedback/progress-bar.tsx';
import { ErrorNotice, Loaded } from '../../../ui/feedback/states.tsx';
import { Dialog } from '../../../ui/layers/dialog.tsx';
import { toastOutcome } from '../../../ui/layers/undo-toast.ts';
import { PlanPreview } from './plan-preview.tsx';

export type CleanRequest = Extract<PlanRequest, { kind: 'cleanup' | 'retention' | 'empty-trash' }>;

interface CleanDialogProps {
  request: CleanRequest;
  onCleaned?(): void;
  onClose(): void;
}

export function CleanDialog({ request, onCleaned, onClose }: CleanDialogProps): ReactNode {
  const { t } = useTranslation(['storage', 'common']);
  const [deleteNow, setDeleteNow] = useState(false);
  const [understood, setUnderstood] = useState(false);
  const emptiesTrash = request.kind === 'empty-trash';
  const isFinal = emptiesTrash || deleteNow;
  const plan = usePlan(emptiesTrash ? request : { ...request, deleteNow });
  const progress = usePlanProgress(plan.data?.id);
  const apply = useApplyPlan((outcome) => {
    const size = formatBytes(outcome.operation.sizeBytes);
    if (isFinal) toastOutcome(t('clean.deleted', { size }), outcome);
    else toastOutcome(t('clean.moved', { size }), outcome, t('clean.movedHint'));
    onCleaned?.();
    onClose();
  });
  const hasSteps = Boolean(plan.data?.steps.length);

  function chooseDeleteNow(chosen: boolean): void {
    apply.reset();
    setUnderstood(false);
    setDeleteNow(chosen);
  }
  const footer = (
    <>
      {!emptiesTrash && hasSteps && (
        <Button
          variant="ghost"
          className="mr-auto -ml-2.5"
          disabled={apply.isPending}
          onClick={() => chooseDeleteNow(!deleteNow)}
        >
          {t(deleteNow ? 'clean.useTrash' : 'clean.deleteNowInstead')}
        </Button>
      )}
      <Button onClick={onClose}>{t(hasSteps && !apply.isPending ? 'common:cancel' : 'common:close')}</Button>
      {hasSteps && (
        <Button
          variant={isFinal ? 'danger' : 'primary'}
          busy={apply.isPending}
          disabled={plan.isFetching || (deleteNow && !understood)}
          onClick={() => plan.data && apply.mutate(plan.data.id)}
        >
          {t(isFinal ? 'clean.deleteForGood' : 'clean.moveToTrash')}
        </Button>
      )}
    </>
  );
  const size = formatBytes(plan.data?.freedBytes ?? 0);
  return (
    <Dialog
      title={t(`clean.titles.${request.kind}`)}
      description={
        plan.data && (hasSteps ? t(isFinal ? 'clean.freesNow' : 'clean.freesLater', { size }) : t('clean.nothing'))
      }
      footer={footer}
      onClose={onClose}
    >
      {deleteNow && hasSteps && (
        <Checkbox label={t('clean.understood')} checked={understood} onChange={setUnderstood} />
      )}
      {apply.isPending && <ProgressBar label={t('clean.working')} progress={progress} />}
      {errorCodeOf(apply.error) === 'no_space' && !isFinal ? (
        <Notice tone="danger" title={t('clean.noRoom')}>
          {t('clean.noRoomHint')}
        </Notice>
      ) : (
        <ErrorNotice error={apply.error} />
      )}
      <Loaded query={plan}>{(data) => <PlanPreview plan={data} />}</Loaded>
    </Dialog>
  );
}
