import type { ReactNode } from 'react';
import type { Session } from '../../../../shared/model.ts';

export function InterruptedRestoreNotice(_props: { session: Session }): ReactNode {
  return null;
}
