import type { Conflict, RestoreBlocker } from '../../../shared/api/restore.ts';
import type { FileChange, LineCounts, Side } from '../../../shared/model.ts';
import type { ChainTurn } from './chain.ts';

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
  gap?: { atMs: number; side: Side };
  /** A refusal that stands whatever is on disk. */
  objection?: { code: RestoreBlocker; conflict: Conflict };
  /** Overwriting would drop a later turn's change and leave that turn standing. */
  mergeOnly?: boolean;
  /** Offered where the target is unknown. */
  lastKnown?: Side;
}

interface Change extends FileChange {
  turn: ChainTurn;
}

/** Modes aside: a change of mode alone is no conflict. */
export function hasSameBytes(a: Side, b: Side): boolean {
  if (a.state === 'present' && b.state === 'present') return a.contentId === b.contentId;
  return a.state === 'absent' && b.state === 'absent';
}

function changesByPath(turns: readonly ChainTurn[]): Map<string, Change[]> {
  const byPath = new Map<string, Change[]>();
  for (const turn of turns) {
    for (const file of turn.files) {
      const changes = byPath.get(file.path) ?? [];
      changes.push({ ...file, turn });
      byPath.set(file.path, changes);
    }
  }
  return byPath;
}

const sidesOf = (changes: readonly FileChange[]): Side[] => changes.flatMap(({ before, after }) => [after, before]);

const isExact = (side: Side): boolean => side.state !== 'unknown' && side.certainty === 'exact';

/** Where the agent's own rules do not apply, a step back to an earlier version is the agent's rewind, and loses nothing. */
function gapIn(changes: Change[], history: Change[], strict: boolean): Move['gap'] {
  for (const [position, { before, turn }] of changes.entries()) {
    const previous = changes[position - 1];
    if (!previous || previous.after.state === 'unknown' || before.state === 'unknown') continue;
    if (hasSameBytes(previous.after, before)) continue;
    const earlier = history.filter((change) => change.turn.number < turn.number);
    const isNew = !sidesOf(earlier).some((side) => hasSameBytes(side, before));
    if (strict || (isExact(previous.after) && isExact(before) && !previous.turn.abandoned && isNew)) {
      return { atMs: previous.turn.endedAtMs, side: before };
    }
  }
  return undefined;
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
  { moved, settled }: { moved: ChainTurn[]; settled: ChainTurn[] },
  { start, history, strict }: { start: ChainTurn | undefined; history: ChainTurn[]; strict: boolean },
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
      target,
      targetAtMs: (first ?? last).turn.startedAtMs,
      left: [last.after, ...abandoned.map(({ before }) => before)],
      leftAtMs: last.turn.endedAtMs,
      hops: hopsBack(undone),
      lines: isOneChange ? last.lines && { added: last.lines.deleted, deleted: last.lines.added } : undefined,
      gap: gapIn(changes, recorded.get(path) ?? [], strict),
    };
  });
}

export function movesForward({ files, endedAtMs }: ChainTurn): Move[] {
  return files.map(({ path, before, after, lines }) => ({
    path,
    target: after,
    targetAtMs: endedAtMs,
    left: [before],
    leftAtMs: endedAtMs,
    hops: [{ from: before, to: after }],
    lines,
  }));
}

/** To chosen versions. Any version that `history` recorded may be replaced, and so may a missing file: nothing is lost. */
export function movesTo(targets: Map<string, Side>, history: readonly ChainTurn[], targetAtMs: number): Move[] {
  const byPath = changesByPath(history);
  return Array.from(targets, ([path, target]) => {
    const changes = (byPath.get(path) ?? []).toSorted((a, b) => b.turn.endedAtMs - a.turn.endedAtMs);
    const left: Side[] = [...sidesOf(changes), { state: 'absent', certainty: 'exact' }];
    return { path, target, targetAtMs, left, leftAtMs: changes[0]?.turn.endedAtMs ?? 0, hops: [] };
  });
}

/** Each file as the last of these turns to change it left it, or as the first found it. */
export function statesOf(turns: readonly ChainTurn[], side: 'before' | 'after'): Map<string, Side> {
  const ordered = side === 'after' ? turns : turns.toReversed();
  return new Map(ordered.flatMap(({ files }) => files.map((file) => [file.path, file[side]])));
}
