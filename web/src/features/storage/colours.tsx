import type { ReactNode } from 'react';
import type { UsageCategory } from '../../../../shared/model.ts';

export const chartColour = (position: number): string => `var(--color-chart-${(position % 5) + 1})`;

export const QUIET_COLOUR = 'var(--color-chart-6)';

export const CATEGORY_COLOURS: Record<UsageCategory, string> = {
  checkpoints: chartColour(0),
  transcripts: chartColour(1),
  logs: chartColour(4),
  temporary: chartColour(2),
  other: QUIET_COLOUR,
};

export function Swatch({ colour }: { colour: string }): ReactNode {
  return <span className="inline-block size-2 shrink-0 rounded-xs" style={{ background: colour }} />;
}
