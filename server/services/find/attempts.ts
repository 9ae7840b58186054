import { and, eq, inArray, or, sql } from 'drizzle-orm';
import type { Attempt, Attempts, BranchCause, BranchPoint } from '../../../shared/api/compare.ts';
import { type SessionRow, sessions } from '../../db/index-schema.ts';
import { scannedTurnOf } from '../../db/turn-row.ts';
import type { TurnTree } from '../../domain/compare/turn-tree.ts';
import type { Core } from '../core.ts';
import { listedCheckpointOf } from '../history/checkpoints.ts';
import { loadTree, type RecordedTurn } from './recorded-turns.ts';

type Tree = TurnTree<RecordedTurn>;

/** The first turn of an attempt. */
interface Opening {
  tree: Tree;
  turn: RecordedTurn;
  /** The identity of the turn that it follows, or the session's id at its very start. */
  follows: string;
  cause: BranchCause | null;
}

const parentIdOf = (session: SessionRow): string | null => session.forkedFromId ?? session.lineageParentId;

function openingOf(tree: Tree, turn: RecordedTurn, family: Tree[]): Opening {
  const { parent, cause } = tree.branchingOf(turn);
  const { session, row } = turn;
  const origin = family.find(({ turns }) => turns[0]?.session.id === parentIdOf(session));
  const startsFork = origin && !row.inherited && (tree.turns[tree.positionOf(turn) - 1]?.row.inherited ?? true);
  if (!startsFork) return { tree, turn, cause, follows: parent?.identity ?? session.id };
  // A fork of a conversation that has just been compacted holds no copy of the turn that it goes on from.
  const follows = parent ?? origin.turns.findLast((each) => each.row.startedAtMs < session.createdAtMs);
  return { tree, turn, cause: 'fork', follows: follows?.identity ?? parentIdOf(session) ?? '' };
}

/** A session's turns and those of its near relatives, grouped by the turn that each follows. */
class Family {
  readonly own: Opening[];
  private readonly byStart = new Map<string, Opening[]>();

  /** The session's own tree comes first. */
  constructor(private readonly trees: [Tree, ...Tree[]]) {
    const [own = [], ...others] = trees.map((tree) => tree.turns.map((turn) => openingOf(tree, turn, trees)));
    this.own = own;
    const seen = new Set(own.map(({ turn }) => turn.identity));
    // The session that owns a turn also knows how it went on.
    const originalsFirst = others.flat().sort((a, b) => Number(a.turn.row.inherited) - Number(b.turn.row.inherited));
    const further = originalsFirst.filter(({ turn }) => !seen.has(turn.identity) && seen.add(turn.identity));
    for (const opening of [...own, ...further].sort((a, b) => a.turn.row.startedAtMs - b.turn.row.startedAtMs)) {
      this.byStart.set(opening.follows, [...(this.byStart.get(opening.follows) ?? []), opening]);
    }
  }

  /** The attempts that began where this one did, itself included, oldest first. */
  rivalsOf({ follows }: Opening): Opening[] {
    return this.byStart.get(follows) ?? [];
  }

  startOf({ follows }: Opening): RecordedTurn | undefined {
    return this.trees.flatMap(({ turns }) => turns).find(({ identity }) => identity === follows);
  }
}

export class AttemptFinder {
  constructor(private readonly core: Core) {}

  /** One for each turn that starts over, and one where only a fork does. */
  async branchPoints(sessionId: string): Promise<BranchPoint[]> {
    const family = await this.familyOf(this.core.sessions.row(sessionId));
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

  async attempts(checkpointId: string): Promise<Attempts> {
    const family = await this.familyOf(this.core.checkpoints.locate(checkpointId).session);
    const opening = family.own.find(({ turn }) => turn.id === checkpointId);
    const start = opening && family.startOf(opening);
    const attempts = await Promise.all((opening ? family.rivalsOf(opening) : []).map((each) => this.describe(each)));
    return { start: start ? listedCheckpointOf(start) : null, attempts };
  }

  private async describe({ tree, turn: first, cause }: Opening): Promise<Attempt> {
    const turns: Attempt['turns'] = [];
    for (const turn of tree.attemptFrom(first)) {
      const files = [...turn.files.values()];
      const { commands, outsideTools } = scannedTurnOf(turn.row);
      const effects = await this.core.pool.tasks('restore').effectsOf({ commands, outsideTools }, files);
      turns.push({ ...listedCheckpointOf(turn), paths: files.map((file) => file.displayPath), effects });
    }
    return { cause, turns };
  }

  /** The session, the one it was forked from, and the forks of both. */
  private async familyOf(session: SessionRow): Promise<Family> {
    const parentId = parentIdOf(session) ?? session.id;
    const forkedFrom = sql`coalesce(${sessions.forkedFromId}, ${sessions.lineageParentId})`;
    const relatives = this.core.index
      .select()
      .from(sessions)
      .where(
        and(eq(sessions.visible, true), or(eq(sessions.id, parentId), inArray(forkedFrom, [session.id, parentId]))),
      )
      .all()
      .filter(({ id, subagentOfId }) => id !== session.id && subagentOfId === null);
    const trees: [Tree, ...Tree[]] = [await loadTree(this.core, session)];
    for (const relative of relatives) trees.push(await loadTree(this.core, relative));
    return new Family(trees);
  }
}
