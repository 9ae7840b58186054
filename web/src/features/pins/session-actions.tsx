import type { ReactNode } from 'react';
import type { Session } from '../../../../shared/model.ts';

export function SessionActions(_props: { session: Session }): ReactNode {
  return null;
}
