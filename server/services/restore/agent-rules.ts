import type { ChainAction } from '../../../shared/api/restore.ts';
import type { FileChange } from '../../../shared/model.ts';
import { scannedTurnOf } from '../../db/turn-row.ts';
import type { Ruling } from '../../domain/restore/chain.ts';
import type { Move } from '../../domain/restore/moves.ts';
import { refusalFor } from '../../domain/restore/verdict.ts';
import type { Store } from '../../stores/store.ts';
import type { Core } from '../core.ts';
import { endOf, turnsNaming } from './other-turns.ts';
import { isReversible, linkTo, type Timeline, type Turn } from './timeline.ts';

// What an agent with a restore of its own refuses besides the chain's rules. The user can go ahead despite each.

export type Objections = Map<string, NonNullable<Move['objection']>>;

/** Another session's later or unfinished turn on the same file. It goes by time, whatever the bytes are. */
export function otherSessionsInTheWay(core: Core, { session, subject }: Timeline, moves: Move[]): Objections {
  const objections: Objections = new Map();
  for (const { path } of moves) {
    const other = turnsNaming(core, path).find(
      (turn) =>
        turn.session.storeId === session.storeId &&
        turn.session.id !== session.id &&
        turn.row.status !== 'undone' &&
        !turn.row.vaultOnly &&
        !scannedTurnOf(turn.row).cleaned &&
        (turn.row.status === 'open' || endOf(turn) > subject.startedAtMs),
    );
    if (!other) continue;
    const code = other.row.status === 'open' ? 'foreign-open' : 'foreign-checkpoint';
    objections.set(path, { code, conflict: { cause: 'other-session', turn: linkTo(other) } });
  }
  return objections;
}

/** The turns as the store alone gives them, without our copies. */
async function readFromStore(core: Core, store: Store, { session }: Timeline, turns: Turn[]): Promise<FileChange[][]> {
  if (session.entry === null) return [];
  const source = { store, entryJson: session.entry, workspace: session.workspace };
  const stored = turns.map(({ row: { prompt, turn } }) => ({ prompt, turn }));
  return (await core.pool.tasks('contents').resolveTurns(source, stored, {})).map(({ files }) => files);
}

/** A whole pin is the user's own copy, and is restored from without a question. */
const isWholePin = ({ row, files }: Turn): boolean => row.vaultOnly || (row.copied && files.every(isReversible));

/** Turns that the agent has cleaned, and versions that its store has lost or never took. */
export async function contentLost(
  core: Core,
  store: Store,
  timeline: Timeline,
  action: ChainAction,
  { moved, settled }: Ruling<Turn>,
): Promise<Objections> {
  const objections: Objections = new Map();
  const conflict = { cause: 'content-lost' } as const;
  const needed = moved.filter((turn) => !isWholePin(turn));
  for (const file of (await readFromStore(core, store, timeline, needed)).flat()) {
    const side = action === 'redo' ? file.after : file.before;
    if (side.state === 'unknown') objections.set(file.path, { code: refusalFor(side.reason), conflict });
    else if (file.after.state === 'unknown' && file.after.reason === 'too-large') {
      objections.set(file.path, { code: 'conflict', conflict: { cause: 'unverified' } });
    }
  }
  for (const turn of [...settled, ...moved].toReversed().filter((each) => each.cleaned && !isWholePin(each))) {
    const code = turn === timeline.subject ? 'content-removed' : 'conflict';
    for (const path of turn.paths) objections.set(path, { code, conflict });
  }
  return objections;
}
