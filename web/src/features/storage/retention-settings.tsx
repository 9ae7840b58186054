import type { ReactNode } from 'react';

export function RetentionSettings(): ReactNode {
  return null;
}
