import type { ReactNode } from 'react';
import { useSource } from '../../lib/common-queries.ts';
import { lookOf, Mark } from './source-mark.tsx';

export function AgentBadge({ source }: { source: string }): ReactNode {
  const label = useSource(source)?.label ?? source;
  return (
    <span className="inline-flex min-w-0 items-center gap-1.5 font-normal text-muted text-xs">
      <Mark {...lookOf(source)} />
      <span className="truncate">{label}</span>
    </span>
  );
}
