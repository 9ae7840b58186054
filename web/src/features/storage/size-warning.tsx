import type { ReactNode } from 'react';

export function SizeWarning(): ReactNode {
  return null;
}
