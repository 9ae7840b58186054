import type { ReactNode } from 'react';
import type { CheckpointDetail } from '../../../../shared/api/history.ts';

export function EffectsNotice(_props: { checkpoint: CheckpointDetail }): ReactNode {
  return null;
}
