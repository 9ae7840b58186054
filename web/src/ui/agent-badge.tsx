import type { ReactNode } from 'react';
import { useSources } from '../lib/common-queries.ts';

const CHART_COLOURS = 6;

/** A source has the same colour in badges and in charts. */
export function useSourceColour(): (source: string) => string {
  const sources = useSources();
  return (source) => {
    const index = Math.max(
      0,
      sources.findIndex((info) => info.source === source),
    );
    return `var(--color-chart-${(index % CHART_COLOURS) + 1})`;
  };
}

export function AgentBadge({ source }: { source: string }): ReactNode {
  const label = useSources().find((info) => info.source === source)?.label ?? source;
  const colourOf = useSourceColour();
  return (
    <span className="inline-flex min-w-0 items-center gap-1.5 font-normal text-muted text-xs">
      <span className="size-1.5 shrink-0 rounded-xs" style={{ background: colourOf(source) }} />
      <span className="truncate">{label}</span>
    </span>
  );
}
