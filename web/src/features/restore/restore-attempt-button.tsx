import { RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Button } from '../../ui/controls/button.tsx';
import { useRestoreDialog } from './use-restore-dialog.tsx';

interface RestoreAttemptButtonProps {
  /** The attempt's turns since the common start, oldest first. */
  checkpointIds: string[];
}

export function RestoreAttemptButton(attempt: RestoreAttemptButtonProps): ReactNode {
  const { t } = useTranslation('restore');
  const [preview, dialog] = useRestoreDialog();
  const checkpointId = attempt.checkpointIds.at(-1);
  if (!checkpointId) return null;
  return (
    <>
      <Button size="sm" icon={RotateCcw} onClick={() => preview({ kind: 'restore-files', checkpointId, attempt })}>
        {t('menu.attempt')}
      </Button>
      {dialog}
    </>
  );
}
