import type { Attempt, Attempts, BranchCause, BranchPoint, Rewound } from '../../../shared/api/compare.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { Side } from '../../../shared/model.ts';
import { TurnTree } from '../../domain/compare/turn-tree.ts';
import { statesOf } from '../../domain/restore/moves.ts';
import { hasSameBytes } from '../../domain/sides.ts';
import type { KnownSession, ResolvedTurn, Turn } from '../../domain/turn.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import { effectsOfTurns } from '../history/checkpoints.ts';
import type { History } from '../history/history.ts';
import { parentIdOf } from '../history/sessions.ts';
import { listedCheckpointOf } from '../history/views.ts';
import type { UserData } from '../user-data.ts';
import { sidesInWorkspace } from './workspace-sides.ts';

/** The turns since a common start that stay, and those that go. */
export type Split = Record<'kept' | 'dropped', ResolvedTurn[]>;

/** The first turn of an attempt. */
interface Opening {
  tree: TurnTree;
  turn: ResolvedTurn;
  /** The identity of the turn that it follows, or the session's id at its very start. */
  follows: string;
  cause: BranchCause | null;
}

function openingOf(tree: TurnTree, turn: ResolvedTurn, family: TurnTree[]): Opening {
  const { parent, cause } = tree.branchingOf(turn);
  const { session } = turn;
  const origin = family.find(({ turns }) => turns[0]?.session.id === parentIdOf(session));
  const startsFork = origin && !turn.inherited && (tree.turns[tree.positionOf(turn) - 1]?.inherited ?? true);
  if (!startsFork) return { tree, turn, cause, follows: parent?.identity ?? session.id };
  // A fork of a conversation that has just been compacted holds no copy of the turn that it goes on from.
  const follows = parent ?? origin.turns.findLast((each) => each.startedAtMs < session.createdAtMs);
  return { tree, turn, cause: 'fork', follows: follows?.identity ?? parentIdOf(session) ?? '' };
}

/** A session's turns and those of its near relatives, grouped by the turn that each follows. */
class Family {
  readonly own: Opening[];
  private readonly byStart = new Map<string, Opening[]>();

  /** The session's own tree comes first. */
  constructor(private readonly trees: [TurnTree, ...TurnTree[]]) {
    const [own = [], ...others] = trees.map((tree) => tree.turns.map((turn) => openingOf(tree, turn, trees)));
    this.own = own;
    const seen = new Set(own.map(({ turn }) => turn.identity));
    // The session that owns a turn also knows how it went on.
    const originalsFirst = others.flat().sort((a, b) => Number(a.turn.inherited) - Number(b.turn.inherited));
    const further = originalsFirst.filter(({ turn }) => !seen.has(turn.identity) && seen.add(turn.identity));
    for (const opening of [...own, ...further].sort((a, b) => a.turn.startedAtMs - b.turn.startedAtMs)) {
      this.byStart.set(opening.follows, [...(this.byStart.get(opening.follows) ?? []), opening]);
    }
  }

  /** The attempts that began where this one did, itself included, oldest first. */
  rivalsOf({ follows }: Opening): Opening[] {
    return this.byStart.get(follows) ?? [];
  }

  /** Whether a later attempt began in this turn's place. */
  hasRival(turn: ResolvedTurn): boolean {
    const opening = this.own[this.trees[0].positionOf(turn)];
    return opening !== undefined && this.rivalsOf(opening).at(-1) !== opening;
  }

  /** Every turn that came after the same one as this, on whichever branch, oldest first. */
  allSince(opening: Opening): ResolvedTurn[] {
    const found = new Set(this.rivalsOf(opening));
    for (const { turn } of found) for (const next of this.byStart.get(turn.identity) ?? []) found.add(next);
    const { workspace } = opening.turn.session;
    const turns = [...found].flatMap(({ turn }) => (turn.session.workspace === workspace ? turn : []));
    return turns.sort((a, b) => (a.sessionId === b.sessionId ? a.number - b.number : a.startedAtMs - b.startedAtMs));
  }

  /** What stays of them and what goes, if the files are to be as `last` left them. */
  split(opening: Opening, last: ResolvedTurn | null): Split {
    const line = new Set(opening.tree.lineTo(last).map(({ identity }) => identity));
    const since = this.allSince(opening);
    return {
      kept: since.filter(({ identity }) => line.has(identity)),
      dropped: since.filter(({ identity }) => !line.has(identity)),
    };
  }

  startOf({ follows }: Opening): ResolvedTurn | undefined {
    return this.trees.flatMap(({ turns }) => turns).find(({ identity }) => identity === follows);
  }
}

export class AttemptFinder {
  constructor(
    private readonly history: History,
    private readonly userData: UserData,
    private readonly pool: WorkerPool,
  ) {}

  /** One for each turn that starts over, and one where only a fork does. */
  async branchPoints(sessionId: string): Promise<BranchPoint[]> {
    const family = await this.familyOf(this.history.sessions.get(sessionId));
    return family.own.flatMap((opening) => {
      const rivals = family.rivalsOf(opening);
      const startsOverHere = rivals.some(({ tree, cause }) => tree === opening.tree && cause !== null);
      const cause = opening.cause ?? (startsOverHere ? null : 'fork');
      if (!cause || rivals.length < 2) return [];
      const turns = opening.tree.attemptFrom(opening.turn);
      const firstChangeId = (turns.find(({ files }) => files.size > 0) ?? turns.at(-1) ?? opening.turn).id;
      return [{ checkpointId: opening.turn.id, firstChangeId, cause, attemptCount: rivals.length }];
    });
  }

  async rewound(sessionId: string): Promise<Rewound[]> {
    const { sessions, turns, resolver } = this.history;
    return new TurnTree(await resolver.cached(turns.of(sessions.get(sessionId)))).rewound();
  }

  async attempts(checkpointId: string): Promise<Attempts> {
    const { family, opening } = await this.openedBy(checkpointId);
    const start = family.startOf(opening);
    const attempts: Attempt[] = [];
    for (const rival of family.rivalsOf(opening)) {
      const paths = [...statesOf(family.allSince(rival), 'after').keys()];
      const sides = await sidesInWorkspace(this.history.contents, rival.turn.session.workspace, paths);
      const onDisk = new Map(paths.map((path, position) => [path, sides[position] as Side]));
      const turns = rival.tree.attemptFrom(rival.turn);
      const effects = await effectsOfTurns(this.pool, turns);
      const standing = turns.findLast((turn) => {
        if (
          turn.files.size === 0 ||
          ![...turn.files].every(([path, { after }]) => hasSameBytes(after, onDisk.get(path) ?? after))
        )
          return false;
        const { kept, dropped } = family.split(rival, turn);
        const states = new Map([...statesOf(dropped, 'before'), ...statesOf(kept, 'after')]);
        return [...states].every(([path, side]) => hasSameBytes(side, onDisk.get(path) ?? side));
      });
      attempts.push({
        cause: rival.cause,
        note: this.userData.noteOn(rival.turn.id),
        onDiskUpTo: standing?.id ?? null,
        turns: turns.map((turn, position) => ({
          ...listedCheckpointOf(turn),
          paths: [...turn.files.values()].map((file) => file.displayPath),
          effects: effects[position] ?? [],
        })),
      });
    }
    return { start: start ? listedCheckpointOf(start) : null, attempts };
  }

  /** For keeping the attempt that these turns make up. The last of them may lie in a fork. */
  async choose(checkpointIds: string[]): Promise<Split> {
    const { turns } = this.history;
    const [first, last] = [turns.get(checkpointIds[0] ?? ''), turns.get(checkpointIds.at(-1) ?? '')];
    const family = await this.familyOf(last.session);
    const [opening, ending] = [first, last].map(({ identity }) =>
      family.own.find(({ turn }) => turn.identity === identity),
    );
    if (!opening || !ending) throw new RewindowError('bad_request', 'These turns are not one attempt.');
    return family.split(opening, ending.turn);
  }

  /** For going to one side of a turn: what has to be there, from its first turn that may not be, and what came instead. */
  async around({ id }: Turn, side: 'before' | 'after'): Promise<Split> {
    const { family, opening } = await this.openedBy(id);
    const { tree, turn } = opening;
    const last = side === 'after' ? turn : tree.branchingOf(turn).base;
    const first = tree.lineTo(last).find((each) => each.status === 'undone' || family.hasRival(each)) ?? turn;
    return family.split(family.own[tree.positionOf(first)] ?? opening, last);
  }

  private async openedBy(checkpointId: string): Promise<{ family: Family; opening: Opening }> {
    const family = await this.familyOf(this.history.turns.get(checkpointId).session);
    const opening = family.own.find(({ turn }) => turn.id === checkpointId);
    if (!opening) throw new RewindowError('not_found', 'The checkpoint has just been removed by its agent.');
    return { family, opening };
  }

  private async familyOf(session: KnownSession): Promise<Family> {
    const { sessions, turns, resolver } = this.history;
    const treeOf = async (each: KnownSession) => new TurnTree(await resolver.cached(turns.of(each)));
    const trees: [TurnTree, ...TurnTree[]] = [await treeOf(session)];
    for (const relative of sessions.relativesOf(session)) trees.push(await treeOf(relative));
    return new Family(trees);
  }
}
