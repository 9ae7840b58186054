import type { ReviewedChange } from '../../../shared/api/workspace.ts';
import type { FileChange, Side } from '../../../shared/model.ts';
import { hasSameBytes } from '../sides.ts';
import type { ResolvedTurn } from '../turn.ts';

export interface Change extends FileChange {
  turn: ResolvedTurn;
}

export function changesByPath(
  turns: readonly ResolvedTurn[],
  filesOf = (turn: ResolvedTurn): Iterable<FileChange> => turn.files.values(),
): Map<string, Change[]> {
  const byPath = new Map<string, Change[]>();
  for (const turn of turns) {
    for (const file of filesOf(turn)) {
      const changes = byPath.get(file.path) ?? [];
      changes.push({ ...file, turn });
      byPath.set(file.path, changes);
    }
  }
  return byPath;
}

const mayBeSame = (a: Side, b: Side): boolean => a.state === 'unknown' || b.state === 'unknown' || hasSameBytes(a, b);

/** Follows a file back from `after` to `before` through these changes, which are oldest first. */
export function explain(
  before: Side,
  after: Side,
  changes: Change[],
): { turns: ResolvedTurn[] } & Pick<ReviewedChange, 'unexplained'> {
  const turns: ResolvedTurn[] = [];
  let [state, isBroken] = [after, false];
  for (const { turn, ...change } of changes.toReversed()) {
    const isInPlace = mayBeSame(change.after, state);
    const isTakenBack = turn.status === 'undone' || turn.abandoned || hasSameBytes(change.before, state);
    if (isTakenBack && !hasSameBytes(change.after, state)) continue;
    turns.push(turn);
    [state, isBroken] = [change.before, isBroken || !isInPlace];
  }
  if (turns.length === 0) return { turns, unexplained: 'whole' };
  return { turns: turns.reverse(), unexplained: isBroken || !mayBeSame(state, before) ? 'part' : undefined };
}
