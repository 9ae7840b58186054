import type { ReactNode } from 'react';
import type { LineCounts as Counts } from '../../../../shared/model.ts';
import { formatNumber } from '../../lib/format.ts';

/** "+12 −4". Renders nothing where no line changed or the counts are unknown. */
export function LineCounts({ lines }: { lines: Counts | null }): ReactNode {
  if (!lines || lines.added + lines.deleted === 0) return null;
  return (
    <span className="inline-flex shrink-0 gap-1 text-xs tabular-nums">
      {lines.added > 0 && <span className="text-added">+{formatNumber(lines.added)}</span>}
      {lines.deleted > 0 && <span className="text-danger">−{formatNumber(lines.deleted)}</span>}
    </span>
  );
}
