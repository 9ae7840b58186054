import { RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { IconButton } from '../../ui/controls/button.tsx';
import { useRestoreDialog } from './use-restore-dialog.tsx';

interface RestoreFileButtonProps {
  checkpointId: string;
  side: 'before' | 'after';
  path: string;
}

export function RestoreFileButton({ checkpointId, side, path }: RestoreFileButtonProps): ReactNode {
  const { t } = useTranslation('restore');
  const [preview, dialog] = useRestoreDialog();
  const open = () => preview({ kind: 'restore-files', checkpointId, side, paths: [path] });
  return (
    <>
      <IconButton size="sm" icon={RotateCcw} label={t('menu.thisVersion')} onClick={open} />
      {dialog}
    </>
  );
}
