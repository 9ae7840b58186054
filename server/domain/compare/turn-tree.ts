import type { BranchCause, Rewound } from '../../../shared/api/compare.ts';
import type { Side } from '../../../shared/model.ts';
import { isSameSide } from '../sides.ts';
import type { ResolvedTurn } from '../turn.ts';

export interface Branching {
  /** The turn that this one follows as an attempt. Two turns with one parent make a branch point. */
  parent: ResolvedTurn | null;
  /** Why that is not simply the turn before it. */
  cause: BranchCause | null;
  /** The turn whose result the files stood at when this one began. */
  base: ResolvedTurn | null;
  /** No later turn shows whether the files went back with the conversation. */
  isAssumed?: boolean;
}

/** What the next sight of a file says about the turns that changed it, given as positions among those turns. */
interface Sighting {
  first: number;
  last: number;
  wentBack: boolean;
}

const isKnown = (side: Side | undefined): side is Side => side !== undefined && side.state !== 'unknown';

/**
 * A session's turns as a tree. The conversation's own rewinds are in its parent links. Whether the files went back
 * with it, and a rewind of the files alone, are written nowhere, and are told from what later turns found.
 */
export class TurnTree {
  private readonly branchings = new Map<ResolvedTurn, Branching>();
  private readonly positions = new Map<ResolvedTurn, number>();
  private readonly records = new Map<string, ResolvedTurn[]>();
  private readonly children = new Map<ResolvedTurn | null, ResolvedTurn[]>();

  /** `turns` are in session order. */
  constructor(readonly turns: readonly ResolvedTurn[]) {
    for (const [position, turn] of turns.entries()) {
      this.positions.set(turn, position);
      for (const path of turn.files.keys()) append(this.records, path, turn);
    }
    const earlier = new Map<string | null, ResolvedTurn>();
    const batchEnds = new Map(turns.map((turn) => [turn.revertBatch, turn]));
    for (const [position, turn] of turns.entries()) {
      const previous = turns[position - 1] ?? null;
      // A missing parent is a rewind to the very start only if something was given up for it.
      const parent = earlier.get(turn.parentId) ?? (turn.parentId === null && previous?.abandoned ? null : previous);
      this.branchings.set(turn, { parent, cause: null, base: previous });
      if (parent !== previous) this.followConversationRewind(turn);
      else if (previous?.revertBatch && batchEnds.get(previous.revertBatch) === previous) this.followRevert(turn);
      this.recogniseCodeRewind(turn);
      earlier.set(turn.id, turn);
    }
    for (const turn of turns) append(this.children, this.branchingOf(turn).parent, turn);
  }

  branchingOf(turn: ResolvedTurn): Branching {
    return this.branchings.get(turn) as Branching;
  }

  positionOf(turn: ResolvedTurn): number {
    return this.positions.get(turn) ?? -1;
  }

  childrenOf(turn: ResolvedTurn | null): readonly ResolvedTurn[] {
    return this.children.get(turn) ?? [];
  }

  /** The turns that changed this file, in session order. */
  recordsOf(path: string): readonly ResolvedTurn[] {
    return this.records.get(path) ?? [];
  }

  paths(): Iterable<string> {
    return this.records.keys();
  }

  /** The turns whose changes were in place once `last` had ended, oldest first. */
  lineTo(last: ResolvedTurn | null): ResolvedTurn[] {
    const line: ResolvedTurn[] = [];
    for (let turn = last; turn; turn = this.branchingOf(turn).base) line.push(turn);
    return line.reverse();
  }

  /** The turns with files that a rewind went past, leaving out those that the user has marked undone. */
  rewound(): Rewound[] {
    const line = new Set(this.lineTo(this.turns.at(-1) ?? null));
    let next: Branching | undefined;
    let filesStayed = false;
    return this.turns.toReversed().flatMap((turn): Rewound | [] => {
      const isOnLine = line.has(turn);
      const isKnown = isOnLine ? turn.abandoned && filesStayed : !next?.isAssumed;
      const toNumber = isOnLine ? null : (next?.base?.number ?? null);
      if (isOnLine) next = this.branchingOf(turn);
      if (isOnLine && !turn.abandoned) filesStayed = next?.cause === 'conversation-rewind';
      return isKnown && turn.files.size > 0 && turn.status !== 'undone'
        ? { checkpointId: turn.id, filesWentBack: !isOnLine, toNumber }
        : [];
    });
  }

  /** From `first` on, taking the latest branch wherever there are several. */
  attemptFrom(first: ResolvedTurn): ResolvedTurn[] {
    const line: ResolvedTurn[] = [];
    for (let turn: ResolvedTurn | undefined = first; turn; turn = this.childrenOf(turn).at(-1)) line.push(turn);
    return line;
  }

  private followConversationRewind(turn: ResolvedTurn): void {
    const branching = this.branchingOf(turn);
    const shared = new Set(this.lineTo(branching.parent));
    const givenUp = this.lineTo(branching.base).filter((each) => !shared.has(each));
    const sightings = this.sightings(givenUp, turn);
    const filesStayed = sightings.length > 0 && sightings.every(({ wentBack }) => !wentBack);
    branching.cause = filesStayed ? 'conversation-rewind' : 'rewind';
    branching.isAssumed = sightings.length === 0;
    if (!filesStayed) branching.base = branching.parent;
  }

  private followRevert(turn: ResolvedTurn): void {
    const { base } = this.branchingOf(turn);
    const first = this.lineTo(base).find((each) => each.revertBatch === base?.revertBatch);
    if (first) this.startAgain(turn, first);
  }

  private recogniseCodeRewind(turn: ResolvedTurn): void {
    const { base } = this.branchingOf(turn);
    const paths = [...turn.files.keys()].filter((path) => this.changedBetweenTurns(turn, path));
    if (paths.length === 0) return;
    const line = this.lineTo(base);
    const starts = paths.map((path) => {
      const found = turn.files.get(path)?.before as Side;
      const isAsFound = (side: Side | undefined) => side !== undefined && isSameSide(side, found);
      const stoodAt = line.findLast((each) => each.files.has(path))?.files.get(path)?.after;
      return isAsFound(stoodAt) ? -1 : line.findLastIndex((each) => isAsFound(each.files.get(path)?.before));
    });
    const suspects = line.slice(Math.min(line.length, ...starts.filter((start) => start >= 0)));
    const sightings = this.sightings(suspects, turn);
    const lastGone = sightings.reduce((most, { wentBack, last }) => (wentBack ? Math.max(most, last) : most), -1);
    const stayed = sightings.filter(({ wentBack }) => !wentBack);
    // One file put back by hand, while others of the same turns stay, is an outside edit.
    if (lastGone < 0 || stayed.some(({ first }) => first <= lastGone)) return;
    // Later turns whose work is still there must have come after the rewind.
    this.startAgain((stayed.length > 0 && suspects[lastGone + 1]) || turn, suspects[0] as ResolvedTurn);
  }

  /** Whether `turn` found the file other than as the last turn before it had left it. */
  private changedBetweenTurns(turn: ResolvedTurn, path: string): boolean {
    const records = this.recordsOf(path);
    const left = records[records.indexOf(turn) - 1]?.files.get(path)?.after;
    const found = turn.files.get(path)?.before;
    return isKnown(left) && isKnown(found) && !isSameSide(left, found);
  }

  /** The files were taken back to before `first`, and `turn` began there. */
  private startAgain(turn: ResolvedTurn, first: ResolvedTurn): void {
    const branching = this.branchingOf(turn);
    const { parent, base } = this.branchingOf(first);
    branching.base = base;
    if (branching.cause === null) Object.assign(branching, { parent, cause: 'code-rewind' });
  }

  /** For each file of `line` that `from` or a later turn found either as `line` left it or as `line` found it. */
  private sightings(line: ResolvedTurn[], from: ResolvedTurn): Sighting[] {
    const spans = new Map<string, { first: number; last: number; before: Side; after: Side }>();
    for (const [position, turn] of line.entries()) {
      for (const [path, { before, after }] of turn.files) {
        spans.set(path, { first: position, before, ...spans.get(path), last: position, after });
      }
    }
    return [...spans].flatMap(([path, { first, last, before, after }]) => {
      const next = this.recordsOf(path).find((each) => this.positionOf(each) >= this.positionOf(from));
      const found = next?.files.get(path)?.before;
      if (!found || isSameSide(found, before) === isSameSide(found, after)) return [];
      return [{ first, last, wentBack: isSameSide(found, before) }];
    });
  }
}

function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
