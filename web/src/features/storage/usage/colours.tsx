import type { ReactNode } from 'react';
import type { UsageCategory } from '../../../../../shared/model.ts';
import { Mark } from '../../../ui/facts/source-mark.tsx';

export const chartColour = (position: number): string => `var(--color-chart-${(position % 5) + 1})`;

export const QUIET_COLOUR = 'var(--color-chart-6)';

export const CATEGORY_COLOURS: Record<UsageCategory, string> = {
  checkpoints: chartColour(0),
  transcripts: chartColour(1),
  logs: chartColour(4),
  temporary: chartColour(2),
  other: QUIET_COLOUR,
};

export function Swatch({ colour, shape }: { colour: string; shape?: string }): ReactNode {
  if (shape) return <Mark colour={colour} shape={shape} />;
  return <span className="inline-block size-2 shrink-0 rounded-xs" style={{ background: colour }} />;
}
