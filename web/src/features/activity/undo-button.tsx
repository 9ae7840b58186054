import { useMutation } from '@tanstack/react-query';
import { Redo2, Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { Operation } from '../../../../shared/api/plans.ts';
import { settingChangesOf, titleOfOperation } from '../../lib/describe-operation.ts';
import { undo } from '../../lib/plans.ts';
import { usePlanProgress } from '../../lib/server-events.ts';
import { Button } from '../../ui/controls/button.tsx';
import { keepsLess, SettingChanges } from '../../ui/facts/setting-changes.tsx';
import { Dialog } from '../../ui/layers/dialog.tsx';
import { toastError } from '../../ui/layers/toasts.tsx';
import { toastOutcome } from '../../ui/layers/undo-toast.ts';

export function UndoButton({ operation, size }: { operation: Operation; size?: 'sm' }): ReactNode {
  const { t } = useTranslation(['operations', 'common', 'storage']);
  const progress = usePlanProgress(operation.id);
  const [confirming, setConfirming] = useState(false);
  const undoing = useMutation({
    mutationFn: () => undo(operation.id),
    onSuccess: (outcome) => toastOutcome(titleOfOperation(outcome.operation), outcome),
    onError: toastError,
    onSettled: () => setConfirming(false),
  });
  const { undoable, reverses, state, subject } = operation;
  if (!undoable) return null;
  const isRedo = reverses || state === 'rolled-back';
  const label = t(state === 'rolled-back' ? 'activity.applyAgain' : reverses ? 'activity.redo' : 'common:undo');
  const percent = undoing.isPending && progress?.total && Math.round((100 * progress.done) / progress.total);
  const [agent, changes] = [subject.title ?? '', settingChangesOf({ subject, reverses: !reverses })];
  // The second half of a double click would land on the Redo that takes this button's place.
  const press = ({ detail }: { detail: number }) =>
    detail < 2 && (keepsLess(changes) && !confirming ? setConfirming(true) : undoing.mutate());
  const footer = (
    <>
      <Button onClick={() => setConfirming(false)}>{t('common:cancel')}</Button>
      <Button variant="primary" busy={undoing.isPending} onClick={press}>
        {label}
      </Button>
    </>
  );
  return (
    <>
      <Button size={size} icon={isRedo ? Redo2 : Undo2} busy={undoing.isPending} onClick={press}>
        {label}
        {percent ? ` ${percent}%` : ''}
      </Button>
      {confirming && (
        <Dialog
          size="sm"
          title={t('storage:agentSettings.confirm', { agent })}
          footer={footer}
          onClose={() => setConfirming(false)}
        >
          <SettingChanges agent={agent} changes={changes} />
        </Dialog>
      )}
    </>
  );
}
