import type { ReactNode } from 'react';
import { formatDateTime, formatMoment } from '../../lib/format.ts';

interface TimeProps {
  atMs: number;
  format?(atMs: number): string;
  className?: string;
}

/** A short time, with the full one on hover. */
export function Time({ atMs, format = formatMoment, className = 'shrink-0 whitespace-nowrap' }: TimeProps): ReactNode {
  // A store that lost its times reports zero.
  if (!(atMs > 0)) return null;
  return (
    <time dateTime={new Date(atMs).toISOString()} title={formatDateTime(atMs)} className={className}>
      {format(atMs)}
    </time>
  );
}
