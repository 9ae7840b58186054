import type { ReactNode } from 'react';
import { ExportButton } from '../../features/export/export-button.tsx';
import { useRestoreDialog } from '../../features/restore/use-restore-dialog.tsx';
import { WorkspaceScreen } from '../../features/workspace/workspace-screen.tsx';

export function WorkspacePage(): ReactNode {
  const [preview, dialog] = useRestoreDialog();
  return (
    <>
      <WorkspaceScreen
        exportButton={(range) => <ExportButton range={range} title="" />}
        onRestoreFile={(checkpointId, path) =>
          preview({ kind: 'restore-files', checkpointId, side: 'before', paths: [path] })
        }
        onTakeBack={(checkpointId, workspaceId) => preview({ kind: 'rewind', checkpointId, workspaceId })}
      />
      {dialog}
    </>
  );
}
