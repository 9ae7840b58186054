import type { ReactNode } from 'react';

export function RestoreFileButton(_props: { checkpointId: string; side: 'before' | 'after'; path: string }): ReactNode {
  return null;
}
