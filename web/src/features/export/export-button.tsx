import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Button } from '../../ui/controls/button.tsx';
import type { ExportSubject } from './export-dialog.tsx';
import { useExportDialog } from './use-export-dialog.tsx';

export function ExportButton({ size, ...subject }: ExportSubject & { size?: 'sm' }): ReactNode {
  const { t } = useTranslation('find');
  const [open, dialog] = useExportDialog();
  return (
    <>
      <Button size={size} icon={Download} onClick={() => open(subject)}>
        {t('export.title')}
      </Button>
      {dialog}
    </>
  );
}
