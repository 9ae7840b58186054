import pLimit from 'p-limit';
import { type Comparison, parsePoint, type Range } from '../../../shared/api/compare.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { LIMITS } from '../../../shared/limits.ts';
import type { FileChange, Side } from '../../../shared/model.ts';
import { type Divergence, diverge, type Moment, type PairedReading, readerAt } from '../../domain/compare/points.ts';
import { displayPathOf, relativeInside } from '../../domain/recorded-path.ts';
import { looksSensitive } from '../../domain/sensitive-path.ts';
import { byPath, isSameSide } from '../../domain/sides.ts';
import type { Core } from '../core.ts';
import { loadTree, type RecordedTurn, reread } from './recorded-turns.ts';
import { sidesInWorkspace } from './workspace-sides.ts';

type TurnMoment = Moment<RecordedTurn>;

/** A comparison before its lines are counted. Null stands for the workspace now. */
export interface Difference extends Divergence<RecordedTurn> {
  from: TurnMoment | null;
  to: TurnMoment | null;
  workspace: string | null;
}

const CONCURRENT_COUNTS = 2;

export const sourcesOf = (pairs: PairedReading<RecordedTurn>[]): RecordedTurn[] =>
  pairs.flatMap(({ before, after }) => [before.source, after.source]).filter((source) => source !== undefined);

export function fileChangeOf(
  { path, before, after }: PairedReading<RecordedTurn>,
  workspace: string | null,
): FileChange {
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

/** A session may have been started in a subfolder of the other's. */
function commonWorkspace(first: string | null, second: string | null): string | null {
  if (first === null || second === null) return first ?? second;
  if (relativeInside(first, second) !== null) return first;
  if (relativeInside(second, first) !== null) return second;
  throw new RewindowError('bad_request', `The two points are in different workspaces: ${first} and ${second}.`);
}

const isCountable = (side: Side): boolean =>
  side.state === 'absent' ||
  (side.state === 'present' && side.format.kind === 'text' && side.sizeBytes <= LIMITS.diffBytes);

export class Comparisons {
  constructor(private readonly core: Core) {}

  async compare(range: Range): Promise<Comparison> {
    const { pairs, workspace, between, rewoundCount } = await this.difference(range);
    const limit = pLimit(CONCURRENT_COUNTS);
    const files = await Promise.all(pairs.map((pair) => limit(() => this.withLines(fileChangeOf(pair, workspace)))));
    return { files, workspace, turnCount: between.length, rewoundTurnCount: rewoundCount };
  }

  /** One turn against itself needs no other, unless the caller asks for `wholeSession`. */
  async difference(range: Range, { wholeSession = false } = {}): Promise<Difference> {
    const [first, second] = [range.from, range.to].map((point) => {
      const parsed = parsePoint(point);
      return parsed && { ...this.core.checkpoints.locate(parsed.checkpointId), side: parsed.side };
    });
    const workspace = commonWorkspace(first?.session.workspace ?? null, second?.session.workspace ?? null);
    const alone = !wholeSession && first && first.row.id === second?.row.id ? [first.row] : undefined;
    const firstTree = first && (await loadTree(this.core, first.session, alone));
    const sameSession = first?.session.id === second?.session.id;
    const secondTree = sameSession ? firstTree : second && (await loadTree(this.core, second.session));
    const momentOf = (point: typeof first, tree: typeof firstTree): TurnMoment | null => {
      if (!point || !tree) return null;
      const turn = tree.turns.find(({ id }) => id === point.row.id);
      if (!turn) throw new RewindowError('not_found', 'The checkpoint has just been removed by its agent.');
      return { tree, turn, side: point.side };
    };
    const [from, to] = [momentOf(first, firstTree), momentOf(second, secondTree)];
    const found = from && to ? await this.betweenTurns(from, to) : await this.againstWorkspace(from, to, workspace);
    return { ...found, pairs: found.pairs.sort(byPath), from, to, workspace };
  }

  private async betweenTurns(from: TurnMoment, to: TurnMoment): Promise<Divergence<RecordedTurn>> {
    const read = () => diverge(from, to, from.turn.session.storeId === to.turn.session.storeId);
    await reread(this.core, [from.turn, to.turn, ...sourcesOf(read().pairs)]);
    return read();
  }

  private async againstWorkspace(
    from: TurnMoment | null,
    to: TurnMoment | null,
    workspace: string | null,
  ): Promise<Divergence<RecordedTurn>> {
    const moment = from ?? to;
    if (!moment) throw new RewindowError('bad_request', 'One of the two points must be a checkpoint.');
    const paths = [...moment.tree.paths()];
    const onDisk = await sidesInWorkspace(this.core, workspace, paths);
    const read = (): PairedReading<RecordedTurn>[] => {
      const readPath = readerAt(moment);
      return paths
        .map((path, position) => {
          const [then, now] = [readPath(path), { side: onDisk[position] as Side }];
          return from ? { path, before: then, after: now } : { path, before: now, after: then };
        })
        .filter(({ before, after }) => !isSameSide(before.side, after.side));
    };
    await reread(this.core, sourcesOf(read()));
    return { pairs: read(), between: [], rewoundCount: 0 };
  }

  private async withLines(file: FileChange): Promise<FileChange> {
    if (file.lines || !isCountable(file.before) || !isCountable(file.after)) return file;
    try {
      const { lines } = await this.core.contents.describePair(file.path, file.before, file.after, null);
      return { ...file, lines };
    } catch (error) {
      // A file that an agent is writing at this moment goes without its counts.
      if (error instanceof RewindowError && error.code === 'content_unavailable') return file;
      throw error;
    }
  }
}
