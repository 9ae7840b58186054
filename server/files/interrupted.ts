import { removeTemporaryOf } from './atomic-write.ts';
import type { FileSwap } from './disk-change.ts';
import { type FileState, type FoundFile, hasState, readFileStates } from './file-state.ts';

/** The time tells our own write from the same bytes that someone else has put there. */
function isUntouched(found: FoundFile, state: FileState | null): boolean {
  if (found === 'other' || !hasState(found, state)) return false;
  return found === null || Math.abs((found.mtimeMs ?? 0) - (state?.mtimeMs ?? 0)) < 1;
}

/**
 * How a kill left these changes, and whether it is still so. Once the user has been at any of the files, those that
 * look untouched may be just as they want them: `git checkout` leaves a file alone that is already right.
 */
export function progressOf(swaps: FileSwap[]): 'finished' | 'as-left' | 'worked-on' {
  for (const { path } of swaps) removeTemporaryOf(path);
  const found = readFileStates(swaps);
  const now = swaps.map((swap, position) => ({ ...swap, found: found[position] ?? null }));
  if (now.every(({ found, to }) => hasState(found, to))) return 'finished';
  const inWorkspace = now.filter(({ within }) => within !== null);
  const reached = inWorkspace.findIndex(({ found, to }) => !isUntouched(found, to));
  const rest = reached < 0 ? [] : inWorkspace.slice(reached);
  return rest.every(({ found, from }) => isUntouched(found, from)) ? 'as-left' : 'worked-on';
}
