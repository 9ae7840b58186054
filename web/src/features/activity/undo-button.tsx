import { useMutation } from '@tanstack/react-query';
import { Redo2, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Operation } from '../../../../shared/api/plans.ts';
import { undo } from '../../lib/plans.ts';
import { usePlanProgress } from '../../lib/server-events.ts';
import { Button } from '../../ui/button.tsx';
import { toastError } from '../../ui/toasts.tsx';
import { toastOutcome } from '../../ui/undo-toast.ts';
import { titleOfOperation } from './describe-operation.ts';

export function UndoButton({ operation, size }: { operation: Operation; size?: 'sm' }): ReactNode {
  const { t } = useTranslation(['operations', 'common']);
  const progress = usePlanProgress(operation.id);
  const undoing = useMutation({
    mutationFn: () => undo(operation.id),
    onSuccess: (outcome) => toastOutcome(titleOfOperation(outcome.operation), outcome),
    onError: toastError,
  });
  if (!operation.undoable) return null;
  const percent = undoing.isPending && progress?.total && Math.round((100 * progress.done) / progress.total);
  return (
    <Button
      size={size}
      icon={operation.reverses ? Redo2 : Undo2}
      busy={undoing.isPending}
      onClick={() => undoing.mutate()}
    >
      {t(operation.reverses ? 'activity.redo' : 'common:undo')}
      {percent ? ` ${percent}%` : ''}
    </Button>
  );
}
