import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Button } from '../controls/button.tsx';
import { Dialog } from '../layers/dialog.tsx';

interface DecryptDialogProps {
  offersSkip: boolean;
  onChoose(encrypted: 'copy' | 'skip'): void;
  onClose(): void;
}

export function DecryptDialog({ offersSkip, onChoose, onClose }: DecryptDialogProps): ReactNode {
  const { t } = useTranslation(['operations', 'common']);
  const footer = (
    <>
      <Button onClick={onClose}>{t('common:cancel')}</Button>
      {offersSkip && <Button onClick={() => onChoose('skip')}>{t('decrypt.skip')}</Button>}
      <Button variant="primary" onClick={() => onChoose('copy')}>
        {t('decrypt.copy')}
      </Button>
    </>
  );
  return (
    <Dialog size="sm" title={t('decrypt.title')} footer={footer} onClose={onClose}>
      <p className="text-muted">{t('decrypt.body')}</p>
    </Dialog>
  );
}
