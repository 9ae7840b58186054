import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { Progress } from '../../../../shared/api/status.ts';

/** Without `progress` it pulses. */
export function ProgressBar({ label, progress }: { label: string; progress?: Progress | null }): ReactNode {
  const percent = progress?.total ? Math.round((100 * progress.done) / progress.total) : undefined;
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={percent}
      className="h-1 w-full overflow-hidden rounded-full bg-selected"
    >
      <div
        className={clsx('h-full rounded-full bg-accent transition-[width]', percent === undefined && 'animate-pulse')}
        style={{ width: `${percent ?? 100}%` }}
      />
    </div>
  );
}
