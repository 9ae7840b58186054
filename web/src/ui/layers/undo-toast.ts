import { t } from 'i18next';
import type { Outcome } from '../../../../shared/api/plans.ts';
import { doubtsOf } from '../../lib/describe-operation.ts';
import { undo } from '../../lib/plans.ts';
import { showToast, toastError } from './toasts.tsx';

/** Says what was done and what had to be left after all, and offers Undo where that is possible. `note` is for the model. */
export function toastOutcome(
  message: string,
  { operation, skipped }: Outcome,
  description?: string,
  note?: string,
): void {
  const takeBack = () =>
    undo(operation.id).then(() => showToast('success', t('undone', { ns: 'operations' })), toastError);
  const left = skipped.length > 0 && t('leftAfterAll', { ns: 'operations', count: skipped.length });
  // Redoing a setting may make the agent delete, and Activity asks before that.
  const offersUndo = operation.undoable && !(operation.reverses && operation.subject.settings);
  showToast(operation.partial ? 'warning' : 'success', message, {
    description: [doubtsOf(operation), left || description].filter(Boolean).join(' ') || undefined,
    action: offersUndo && {
      label: t(operation.reverses ? 'operations:activity.redo' : 'common:undo', { ns: ['operations', 'common'] }),
      onClick: takeBack,
    },
    cancel: note
      ? { label: t('continuing.copyNote', { ns: 'restore' }), onClick: () => navigator.clipboard.writeText(note) }
      : undefined,
    duration: 10_000,
  });
}
