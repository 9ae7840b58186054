import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { TimelineRow } from './timeline-rows.ts';

const LINE = 'absolute border-line-strong border-l';

interface RailProps {
  row: TimelineRow;
  above: TimelineRow | undefined;
  isLast: boolean;
  /** Sits on the row's line, level with its first line of text. */
  node?: ReactNode;
}

/** One row's piece of the graph: the conversation's line, and beside it a dashed one for an abandoned attempt. */
export function Rail({ row, above, isLast, node }: RailProps): ReactNode {
  const passesThrough = row.onBranch || row.kind === 'branch';
  return (
    <span aria-hidden className={clsx('relative shrink-0 self-stretch', passesThrough ? 'w-11' : 'w-7')}>
      {(above || passesThrough) && <span className={clsx(LINE, 'top-0 left-3.5 h-4')} />}
      {!isLast && <span className={clsx(LINE, 'top-4 bottom-0 left-3.5')} />}
      {row.onBranch && (
        <span className={clsx(LINE, 'bottom-0 left-7.5 border-dashed', above?.onBranch ? 'top-0' : 'top-4')} />
      )}
      {row.kind === 'branch' && (
        <span className="absolute top-0 left-3.5 h-4 w-4.25 rounded-br-xl border-line-strong border-r border-b border-dashed" />
      )}
      <span
        className={clsx(
          'absolute top-2 flex h-4 w-4.25 items-center justify-center',
          row.onBranch ? 'left-5.5' : 'left-1.5',
        )}
      >
        {node}
      </span>
    </span>
  );
}
