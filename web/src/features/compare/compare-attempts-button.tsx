import type { ReactNode } from 'react';
import type { Checkpoint, Session } from '../../../../shared/model.ts';

export function CompareAttemptsButton(_props: { checkpoint: Checkpoint; session: Session }): ReactNode {
  return null;
}
