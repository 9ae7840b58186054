import type { ReactNode } from 'react';
import { AttemptsScreen } from '../../features/compare/attempts-screen.tsx';
import { CompareScreen } from '../../features/compare/compare-screen.tsx';
import { ExportButton } from '../../features/export/export-button.tsx';
import { RestoreAttemptButton } from '../../features/restore/restore-attempt-button.tsx';

export function ComparePage(): ReactNode {
  return <CompareScreen exportButton={(range, title) => <ExportButton range={range} title={title} />} />;
}

export function AttemptsPage(): ReactNode {
  return (
    <AttemptsScreen
      exportButton={(range, title) => <ExportButton size="sm" range={range} title={title} />}
      restoreButton={(checkpointIds) => <RestoreAttemptButton checkpointIds={checkpointIds} />}
    />
  );
}
