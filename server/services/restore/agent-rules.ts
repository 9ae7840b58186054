import type { ChainAction } from '../../../shared/api/restore.ts';
import { isReversible, type Ruling } from '../../domain/restore/chain.ts';
import type { Move } from '../../domain/restore/moves.ts';
import { refusalFor } from '../../domain/restore/verdict.ts';
import type { ResolvedTurn } from '../../domain/turn.ts';
import type { History } from '../history/history.ts';
import type { SideSource } from '../history/sources.ts';
import { linkTo } from '../history/views.ts';
import { turnsNaming } from './other-turns.ts';
import type { Timeline } from './timeline.ts';

// What an agent with a restore of its own refuses besides the chain's rules. The user can go ahead despite each.

export type Objections = Map<string, NonNullable<Move['objection']>>;

/** Another session's later or unfinished turn on the same file. It goes by time, whatever the bytes are. */
export function otherSessionsInTheWay(history: History, { session, subject }: Timeline, moves: Move[]): Objections {
  const objections: Objections = new Map();
  for (const { path } of moves) {
    const other = turnsNaming(history, path).find(
      (turn) =>
        turn.session.storeId === session.storeId &&
        turn.sessionId !== session.id &&
        turn.status !== 'undone' &&
        turn.inStore &&
        !turn.cleaned &&
        (turn.status === 'open' || turn.endedAtMs > subject.startedAtMs),
    );
    if (!other) continue;
    const code = other.status === 'open' ? 'foreign-open' : 'foreign-checkpoint';
    objections.set(path, { code, conflict: { cause: 'other-session', turn: linkTo(other) } });
  }
  return objections;
}

/** A whole pin is the user's own copy, and is restored from without a question. */
const isWholePin = ({ inStore, pinned, files }: ResolvedTurn): boolean =>
  !inStore || (pinned && [...files.values()].every(isReversible));

/** Turns that the agent has cleaned, and versions that its store, without our copies, has lost or never took. */
export async function contentLost(
  store: SideSource,
  { session, subject }: Timeline,
  action: ChainAction,
  { moved, settled }: Ruling,
): Promise<Objections> {
  const objections: Objections = new Map();
  const conflict = { cause: 'content-lost' } as const;
  const readings = await store.read(
    session,
    moved.filter((turn) => !isWholePin(turn)),
    { weaker: [] },
  );
  for (const file of readings.flat().flatMap(({ files }) => files)) {
    const [path, side] = [session.localPath(file.path), action === 'redo' ? file.after : file.before];
    if (side.state === 'unknown') objections.set(path, { code: refusalFor(side.reason), conflict });
    else if (file.after.state === 'unknown' && file.after.reason === 'too-large') {
      objections.set(path, { code: 'conflict', conflict: { cause: 'unverified' } });
    }
  }
  for (const turn of [...settled, ...moved].toReversed().filter((each) => each.cleaned && !isWholePin(each))) {
    const code = turn === subject ? 'content-removed' : 'conflict';
    for (const path of turn.namedPaths) objections.set(path, { code, conflict });
  }
  return objections;
}
