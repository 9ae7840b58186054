import type { ReactNode } from 'react';

export function KeepRulesSettings(): ReactNode {
  return null;
}
