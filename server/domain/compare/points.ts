import type { FileChange, Side } from '../../../shared/model.ts';
import { displayPathOf } from '../recorded-path.ts';
import { looksSensitive } from '../sensitive-path.ts';
import { isExact, isSameSide } from '../sides.ts';
import type { ResolvedTurn } from '../turn.ts';
import type { TurnTree } from './turn-tree.ts';

type SideName = 'before' | 'after';

export interface Moment {
  tree: TurnTree;
  turn: ResolvedTurn;
  side: SideName;
}

/** A file at some moment, and the turn that its bytes come from. */
export interface Sighted {
  side: Side;
  source?: ResolvedTurn;
}

export interface SightedPair {
  path: string;
  before: Sighted;
  after: Sighted;
}

const NOT_RECORDED = { side: { state: 'unknown', reason: 'not-recorded' } } as const;

export function lineAt({ tree, turn, side }: Moment): ResolvedTurn[] {
  return tree.lineTo(side === 'after' ? turn : tree.branchingOf(turn).base);
}

/** For each file, the first of these turns that changed it. */
function firstChanges(turns: readonly ResolvedTurn[]): Map<string, ResolvedTurn> {
  return lastChanges(turns.toReversed());
}

function lastChanges(turns: readonly ResolvedTurn[]): Map<string, ResolvedTurn> {
  return new Map(turns.flatMap((turn) => [...turn.files.keys()].map((path) => [path, turn] as const)));
}

/** Whether the records on either side of the moment both vouch for these bytes. */
function isWitnessed({ tree, turn }: Moment, path: string, side: Side): boolean {
  const records = tree.recordsOf(path);
  const next = records.findIndex((each) => tree.positionOf(each) > tree.positionOf(turn));
  const witnesses = [records[next - 1]?.files.get(path)?.after, records[next]?.files.get(path)?.before];
  return witnesses.every((witness) => isExact(witness) && isSameSide(witness, side));
}

/** A side that another turn recorded is only our best reading of this moment. */
function borrow(moment: Moment, path: string, source: ResolvedTurn | undefined, name: SideName) {
  const side = source?.files.get(path)?.[name];
  if (!side) return undefined;
  if (side.state === 'unknown' || side.certainty === 'inferred' || isWitnessed(moment, path, side)) {
    return { side, source };
  }
  const reason = name === 'after' ? 'carried-forward' : 'carried-back';
  return { side: { ...side, certainty: 'inferred', reason }, source } satisfies Sighted;
}

/**
 * Reads files at a moment. `shared` holds the turns that the other end of a comparison has too, and `ahead` those
 * that only it has; what they found says more about this moment than an older turn does.
 */
export function readerAt(moment: Moment, shared: ReadonlySet<ResolvedTurn> = new Set(), ahead: ResolvedTurn[] = []) {
  const latest = lastChanges(lineAt(moment));
  const upcoming = firstChanges(ahead);
  return (path: string): Sighted => {
    const own = moment.turn.files.get(path)?.[moment.side];
    if (own) return { side: own, source: moment.turn };
    const last = latest.get(path);
    return (
      borrow(moment, path, last && shared.has(last) ? undefined : last, 'after') ??
      borrow(moment, path, upcoming.get(path), 'before') ??
      borrow(moment, path, last, 'after') ??
      borrow(moment, path, moment.tree.recordsOf(path)[0], 'before') ??
      NOT_RECORDED
    );
  };
}

export interface Divergence {
  pairs: SightedPair[];
  /** The turns that lead from the first moment to the second; none where the two are not on one line. */
  between: ResolvedTurn[];
  rewoundCount: number;
}

/** `mayShareTurns` is false for sessions of different stores, whose turns are never copies of each other. */
export function diverge(from: Moment, to: Moment, mayShareTurns: boolean): Divergence {
  const sameSession = from.tree === to.tree;
  const keyOf = (turn: ResolvedTurn): string => (sameSession || !mayShareTurns ? turn.id : turn.identity);
  const [fromLine, toLine] = [lineAt(from), lineAt(to)];
  const [fromKeys, toKeys] = [new Set(fromLine.map(keyOf)), new Set(toLine.map(keyOf))];
  const shared = new Set(
    [...fromLine, ...toLine].filter((turn) => fromKeys.has(keyOf(turn)) && toKeys.has(keyOf(turn))),
  );
  const onlyFrom = fromLine.filter((turn) => !shared.has(turn));
  const onlyTo = toLine.filter((turn) => !shared.has(turn));
  const related = sameSession || shared.size > 0;
  const readFrom = readerAt(from, shared, related ? onlyTo : []);
  const readTo = readerAt(to, shared, related ? onlyFrom : []);

  const changed = new Set([...onlyFrom, ...onlyTo].flatMap((turn) => [...turn.files.keys()]));
  const pairs = [...new Set([...changed, ...from.turn.files.keys(), ...to.turn.files.keys()])]
    .map((path) => ({ path, before: readFrom(path), after: readTo(path) }))
    .filter(({ before, after }) => !isSameSide(before.side, after.side))
    // Where no turn between the moments touched a file, only a difference that we can see is worth a row.
    .filter(
      ({ path, before, after }) => changed.has(path) || ![before, after].some(({ side }) => side.state === 'unknown'),
    );

  const onALine = new Set([...fromLine, ...toLine]);
  const [low = 0, high] = [from, to].map(({ tree, turn }) => tree.positionOf(turn)).sort((a, b) => a - b);
  const isRange = related && onlyFrom.length === 0;
  const passed = sameSession && isRange ? from.tree.turns.slice(low, high) : [];
  return {
    pairs,
    between: isRange ? onlyTo : [],
    rewoundCount: passed.filter((turn) => turn.files.size > 0 && !onALine.has(turn)).length,
  };
}

export const sourcesOf = (pairs: SightedPair[]): ResolvedTurn[] =>
  pairs.flatMap(({ before, after }) => [before.source, after.source]).filter((source) => source !== undefined);

export function fileChangeOf({ path, before, after }: SightedPair, workspace: string | null): FileChange {
  // What a turn says of its own change holds for a comparison that comes down to that change.
  const own = before.source === after.source ? after.source?.files.get(path) : undefined;
  const asRecorded = own && isSameSide(own.before, before.side) && isSameSide(own.after, after.side) ? own : {};
  return {
    lines: null,
    ...asRecorded,
    path,
    displayPath: displayPathOf(workspace, path),
    before: before.side,
    after: after.side,
    sensitive: looksSensitive(path),
  };
}
