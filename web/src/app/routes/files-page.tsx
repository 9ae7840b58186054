import { useQuery } from '@tanstack/react-query';
import { RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { FilesScreen } from '../../features/files/files-screen.tsx';
import type { RecordedVersion } from '../../features/files/version-viewer.tsx';
import { PinButton } from '../../features/pins/pin-button.tsx';
import { useRestoreDialog } from '../../features/restore/use-restore-dialog.tsx';
import { checkpointQuery, sessionQuery } from '../../lib/common-queries.ts';
import { Button } from '../../ui/controls/button.tsx';

function VersionPin({ checkpointId, sessionId }: RecordedVersion): ReactNode {
  const checkpoint = useQuery(checkpointQuery(checkpointId, sessionId)).data;
  const session = useQuery(sessionQuery(sessionId)).data;
  return checkpoint && session && <PinButton checkpoint={checkpoint} session={session} />;
}

export function FilesPage(): ReactNode {
  const { t } = useTranslation('restore');
  const [preview, dialog] = useRestoreDialog();
  const actions = (version: RecordedVersion) => {
    const { checkpointId, side, path, known } = version;
    return (
      <>
        <VersionPin {...version} />
        <Button
          icon={RotateCcw}
          disabled={!known}
          onClick={() => preview({ kind: 'restore-files', checkpointId, side, paths: [path] })}
        >
          {t('menu.thisVersion')}
        </Button>
      </>
    );
  };
  return (
    <>
      <FilesScreen versionActions={actions} />
      {dialog}
    </>
  );
}
