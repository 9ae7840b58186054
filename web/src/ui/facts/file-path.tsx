import clsx from 'clsx';
import type { ReactNode } from 'react';
import { splitPath } from '../../lib/paths.ts';
import { useShortPath } from '../../lib/use-short-path.ts';

/** A path with its folder dimmed. When space runs out, the folder is cut before the name. */
export function FilePath({ path, className }: { path: string; className?: string }): ReactNode {
  const { folder, name } = splitPath(useShortPath()(path));
  return (
    <span title={path} className={clsx('inline-flex min-w-0 max-w-full', className)}>
      <span className="truncate text-muted">{folder}</span>
      <span className="max-w-full shrink-0 truncate">{name}</span>
    </span>
  );
}
