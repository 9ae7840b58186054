import type { Conflict, RestoreBlocker } from '../../../shared/api/restore.ts';
import type { FileChange, LineCounts, Side } from '../../../shared/model.ts';
import { type Change, changesByPath } from '../compare/explain.ts';
import { hasSameBytes, isExact, modeOf } from '../sides.ts';
import type { ResolvedTurn } from '../turn.ts';

/** One change to make in a file, as a merge would replay it. */
export interface Hop {
  from: Side;
  to: Side;
}

/** Where one file has to go, by the history alone. */
export interface Move {
  path: string;
  target: Side;
  /** When the file was as `target` has it. */
  targetAtMs: number;
  /** What may be on disk without anyone else having touched it. The first is what the session left. */
  left: Side[];
  /** When the session last changed it. */
  leftAtMs: number;
  /** Empty where there is nothing to merge. */
  hops: Hop[];
  /** From `left[0]` to `target`, where a turn has counted them already. */
  lines?: LineCounts | null;
  /** A change between two of the turns, which going back would drop. */
  gap?: { cause: 'between-turns' | 'unverified'; atMs: number; side: Side };
  /** A refusal that stands whatever is on disk. */
  objection?: { code: RestoreBlocker; conflict: Conflict };
  /** Overwriting would drop a later turn's change and leave that turn standing. */
  mergeOnly?: boolean;
  /** Offered where the target is unknown. */
  lastKnown?: Side;
  /** It is listed, and written only if the user names it. */
  aside?: 'may-be-yours' | 'unrecorded' | 'ignored';
}

const sidesOf = (changes: readonly FileChange[]): Side[] => changes.flatMap(({ before, after }) => [after, before]);

/** An "after" that a later copy gave may hold what the user did in between. */
export const mayHoldLaterEdits = (side: Side | undefined): boolean =>
  side !== undefined && side.state !== 'unknown' && side.reason === 'may-include-later-edits';

/** Where the agent's own rules do not apply, a step back to an earlier version is the agent's rewind, and loses nothing. */
function gapIn(changes: Change[], history: Change[], strict: boolean): Move['gap'] {
  for (const [position, { before, turn }] of changes.entries()) {
    const previous = changes[position - 1];
    if (!previous || before.state === 'unknown') continue;
    const between = { atMs: previous.turn.endedAtMs, side: before };
    const isUnsure = previous.after.state === 'unknown' || mayHoldLaterEdits(previous.after);
    if (!isUnsure && hasSameBytes(previous.after, before)) continue;
    const earlier = sidesOf(
      history.slice(
        0,
        history.findIndex((change) => change.turn.id === turn.id),
      ),
    );
    const isNew = !earlier.some((side) => hasSameBytes(side, before) && !mayHoldLaterEdits(side));
    if (strict ? !isUnsure : isNew && before.state === 'present')
      return { cause: isUnsure ? 'unverified' : 'between-turns', ...between };
  }
  return undefined;
}

/** The user has left it out of their protection, so a guess at it holds nothing up. */
const asideIfIgnored = ({ ignored }: Pick<FileChange, 'ignored'>, target: Side): Pick<Move, 'aside'> =>
  ignored && !isExact(target) ? { aside: 'ignored' } : {};

/** Git names a mode only where a turn changes it or the file is executable, so the nearest turn that does has it. */
function withModeOf(side: Side, nearestFirst: Side[]): Side {
  if (side.state !== 'present' || side.link || side.mode !== null) return side;
  return { ...side, mode: nearestFirst.map(modeOf).find((mode) => mode !== null) ?? null };
}

/** Newest first. Turns that follow on from each other make one hop. */
function hopsBack(changes: Change[]): Hop[] {
  const hops: Hop[] = [];
  for (const { before, after } of changes.toReversed()) {
    const last = hops.at(-1);
    if (last && hasSameBytes(last.to, after)) last.to = before;
    else hops.push({ from: after, to: before });
  }
  return hops;
}

/** Takes `moved` back, and leaves the files of `settled` as those left them. `start` is a turn to go back to before. */
export function movesBack(
  { moved, settled }: { moved: ResolvedTurn[]; settled: ResolvedTurn[] },
  { start, history, strict }: { start: ResolvedTurn | undefined; history: ResolvedTurn[]; strict: boolean },
): Move[] {
  const staying = new Set(settled);
  const recorded = changesByPath(history);
  return [...changesByPath([...settled, ...moved])].flatMap(([path, changes]) => {
    const last = changes.at(-1);
    if (!last) return [];
    const undone = changes.filter(({ turn }) => !staying.has(turn));
    const [first] = undone;
    const kept = changes.findLast(({ turn }) => staying.has(turn))?.after;
    const target =
      first && (first.turn === start || !kept || kept.state === 'unknown') ? first.before : (kept ?? last.after);
    const abandoned = changes.slice(changes.findLastIndex(({ turn }) => !turn.abandoned) + 1);
    const isOneChange = first === last && target === first.before;
    return {
      path,
      target: withModeOf(
        target,
        undone.map(({ before }) => before),
      ),
      targetAtMs: (first ?? last).turn.startedAtMs,
      left: [
        withModeOf(last.after, undone.map(({ after }) => after).reverse()),
        ...abandoned.map(({ before }) => before),
      ],
      leftAtMs: last.turn.endedAtMs,
      hops: hopsBack(undone),
      lines: isOneChange ? last.lines && { added: last.lines.deleted, deleted: last.lines.added } : undefined,
      gap: gapIn(changes, recorded.get(path) ?? [], strict),
      ...asideIfIgnored(last, target),
    };
  });
}

export function movesForward({ files, endedAtMs }: ResolvedTurn): Move[] {
  return [...files.values()].map(({ path, before, after, lines, ignored }) => ({
    path,
    target: after,
    targetAtMs: endedAtMs,
    left: [before],
    leftAtMs: endedAtMs,
    hops: [{ from: before, to: after }],
    lines,
    ...asideIfIgnored({ ignored }, after),
  }));
}

/** The differences that may be the user's own, in files that nothing else moves. */
export function unclaimedMoves(turns: ResolvedTurn[], known: Move[], forward: boolean): Move[] {
  const byPath = changesByPath(turns, (turn) => turn.unclaimed);
  for (const { path } of known) byPath.delete(path);
  return [...byPath].flatMap(([path, changes]) => {
    const [first, last] = [changes[0], changes.at(-1)];
    if (!first || !last) return [];
    const [from, target] = forward ? [first.before, last.after] : [last.after, first.before];
    const times = { targetAtMs: first.turn.startedAtMs, leftAtMs: last.turn.endedAtMs };
    return { path, target, left: [from], ...times, hops: [], aside: 'may-be-yours' };
  });
}

/** Two spellings of one file are one move: back to the earlier state, or after a rename to the name that it had. */
export function joinAliases(moves: Move[], fileOf: (path: string) => string): Move[] {
  const joined = new Map<string, Move>();
  for (const move of moves) {
    const other = joined.get(fileOf(move.path));
    const isAbsent = ({ target }: Move): number => Number(target.state === 'absent');
    const [first = move, second] = [move, ...(other ? [other] : [])].sort(
      (a, b) => a.targetAtMs - b.targetAtMs || isAbsent(a) - isAbsent(b),
    );
    const both = second && {
      left: [...second.left, ...first.left],
      leftAtMs: Math.max(first.leftAtMs, second.leftAtMs),
      hops: [],
      lines: undefined,
    };
    joined.set(fileOf(move.path), { ...first, ...both });
  }
  return [...joined.values()];
}

/** To chosen versions. Any version that `history` recorded may be replaced, and so may a missing file: nothing is lost. */
export function movesTo(targets: Map<string, Side>, history: readonly ResolvedTurn[], targetAtMs: number): Move[] {
  const byPath = changesByPath(history);
  return Array.from(targets, ([path, target]) => {
    const changes = (byPath.get(path) ?? []).toSorted((a, b) => b.turn.endedAtMs - a.turn.endedAtMs);
    const left: Side[] = [...sidesOf(changes), { state: 'absent', certainty: 'exact' }];
    return { path, target, targetAtMs, left, leftAtMs: changes[0]?.turn.endedAtMs ?? 0, hops: [] };
  });
}

/** Each file as the last of these turns to change it left it, or as the first found it. */
export function statesOf(turns: readonly ResolvedTurn[], side: 'before' | 'after'): Map<string, Side> {
  const ordered = side === 'after' ? turns : turns.toReversed();
  return new Map(ordered.flatMap(({ files }) => [...files].map(([path, file]) => [path, file[side]])));
}
