import type { ReactNode } from 'react';
import type { CheckpointDetail } from '../../../../shared/api/history.ts';
import type { Session } from '../../../../shared/model.ts';

export function ExportMenu(_props: { checkpoint: CheckpointDetail; session: Session }): ReactNode {
  return null;
}
