import type { ReactNode } from 'react';
import type { CheckpointDetail } from '../../../../shared/api/history.ts';
import type { Session } from '../../../../shared/model.ts';

export function RestoreMenu(_props: { checkpoint: CheckpointDetail; session: Session; path?: string }): ReactNode {
  return null;
}
