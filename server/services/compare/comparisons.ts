import { type Comparison, parsePoint, type Range } from '../../../shared/api/compare.ts';
import type { RangeGap } from '../../../shared/api/restore.ts';
import type { PathMapping } from '../../../shared/api/roots.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { Side } from '../../../shared/model.ts';
import {
  type Divergence,
  diverge,
  fileChangeOf,
  type Moment,
  readerAt,
  type SightedPair,
  sourcesOf,
} from '../../domain/compare/points.ts';
import { TurnTree } from '../../domain/compare/turn-tree.ts';
import { mapPath, relativeInside } from '../../domain/recorded-path.ts';
import { byPath, isSameSide } from '../../domain/sides.ts';
import { gapsIn, type KnownSession, type ResolvedTurn, type Turn } from '../../domain/turn.ts';
import type { History } from '../history/history.ts';
import { type Reviews, spanOf } from './reviews.ts';
import { sidesInWorkspace } from './workspace-sides.ts';

/** A comparison before its lines are counted. Null stands for the workspace now. */
export interface Difference extends Divergence {
  from: Moment | null;
  to: Moment | null;
  workspace: string | null;
  gaps: RangeGap[];
}

/** Files the turns' changes under the names that they have in another folder. The changes keep their own paths. */
function relocate(turns: readonly ResolvedTurn[], mapping: PathMapping | undefined): void {
  if (!mapping) return;
  for (const turn of turns)
    turn.files = new Map([...turn.files.values()].map((file) => [mapPath([mapping], file.path), file]));
}

/** A session may have been started in a subfolder of the other's. */
function commonWorkspace(first: string | null, second: string | null): string | null {
  if (first === null || second === null) return first ?? second;
  if (relativeInside(first, second) !== null) return first;
  if (relativeInside(second, first) !== null) return second;
  throw new RewindowError('bad_request', `The two points are in different workspaces: ${first} and ${second}.`);
}

export class Comparisons {
  constructor(
    private readonly history: History,
    private readonly reviews: Reviews,
  ) {}

  async compare(range: Range, signal?: AbortSignal): Promise<Comparison> {
    const { pairs, workspace, between, rewoundCount, gaps } = await this.difference(range, { signal });
    const changes = pairs.map((pair) => fileChangeOf(pair, workspace));
    const files = await this.history.contents.withLines(changes, sourcesOf(pairs), signal);
    const undoneTurns = between.flatMap(({ status, number }) => (status === 'undone' ? number : []));
    return {
      files,
      workspace,
      turnCount: between.length,
      rewoundTurnCount: rewoundCount,
      undoneTurns,
      gaps,
    };
  }

  /** One turn against itself needs no other, unless the caller asks for `wholeSession`. */
  async difference(
    range: Range,
    { wholeSession, signal }: { wholeSession?: boolean; signal?: AbortSignal } = {},
  ): Promise<Difference> {
    const span = spanOf(range);
    if (span)
      return {
        ...(await this.reviews.survey(span.workspaceId, span.query, signal)),
        from: null,
        to: null,
        between: [],
        rewoundCount: 0,
      };
    const [first, second] = [range.from, range.to].map((point) => {
      const parsed = parsePoint(point);
      return parsed && { ...this.history.turns.get(parsed.checkpointId), side: parsed.side };
    });
    const mapping = first && second ? this.forkMapping(second.session, first.session) : undefined;
    const workspace =
      mapping?.to ?? commonWorkspace(first?.session.workspace ?? null, second?.session.workspace ?? null);
    const alone = !wholeSession && first && first.id === second?.id ? [first] : undefined;
    const treeOf = async (turns: Turn[], moved?: PathMapping) => {
      const resolved = await this.history.resolver.cached(turns, signal);
      relocate(resolved, moved);
      return new TurnTree(resolved);
    };
    const firstTree = first && (await treeOf(alone ?? this.history.turns.of(first.session)));
    const sameSession = first?.session.id === second?.session.id;
    const secondTree = sameSession
      ? firstTree
      : second && (await treeOf(this.history.turns.of(second.session), mapping));
    const momentOf = (point: typeof first, tree: typeof firstTree): Moment | null => {
      if (!point || !tree) return null;
      const turn = tree.turns.find(({ id }) => id === point.id);
      if (!turn) throw new RewindowError('not_found', 'The checkpoint has just been removed by its agent.');
      return { tree, turn, side: point.side };
    };
    const [from, to] = [momentOf(first, firstTree), momentOf(second, secondTree)];
    const found =
      from && to ? await this.betweenTurns(from, to, mapping) : await this.againstWorkspace(from, to, workspace);
    return { ...found, pairs: found.pairs.sort(byPath), from, to, workspace, gaps: gapsIn(found.between) };
  }

  /** A fork in a folder of its own is the same project. */
  private forkMapping(session: KnownSession, other: KnownSession): PathMapping | undefined {
    const [from, to] = [session.workspace, other.workspace];
    if (from === null || to === null || from === to) return undefined;
    return this.history.sessions.relativesOf(other).some(({ id }) => id === session.id) ? { from, to } : undefined;
  }

  private async betweenTurns(from: Moment, to: Moment, mapping?: PathMapping): Promise<Divergence> {
    const read = () => diverge(from, to, from.turn.session.storeId === to.turn.session.storeId);
    await this.history.resolver.readAgain([from.turn, to.turn, ...sourcesOf(read().pairs)]);
    relocate(to.tree.turns, mapping);
    return read();
  }

  private async againstWorkspace(
    from: Moment | null,
    to: Moment | null,
    workspace: string | null,
  ): Promise<Divergence> {
    const moment = from ?? to;
    if (!moment) throw new RewindowError('bad_request', 'One of the two points must be a checkpoint.');
    const paths = [...moment.tree.paths()];
    const onDisk = await sidesInWorkspace(this.history.contents, workspace, paths);
    const read = (): SightedPair[] => {
      const readPath = readerAt(moment);
      return paths
        .map((path, position) => {
          const [then, now] = [readPath(path), { side: onDisk[position] as Side }];
          return from ? { path, before: then, after: now } : { path, before: now, after: then };
        })
        .filter(({ before, after }) => !isSameSide(before.side, after.side));
    };
    await this.history.resolver.readAgain(sourcesOf(read()));
    return { pairs: read(), between: [], rewoundCount: 0 };
  }
}
