import { eq } from 'drizzle-orm';
import type { FileChange } from '../../../shared/model.ts';
import type { CheckpointRow, SessionRow } from '../../db/index-schema.ts';
import { standings } from '../../db/state-schema.ts';
import { scannedTurnOf } from '../../db/turn-row.ts';
import { type Turn, TurnTree } from '../../domain/compare/turn-tree.ts';
import { checkpointIdOf } from '../../domain/ids.ts';
import type { Core } from '../core.ts';
import { bySession } from '../history/by-session.ts';
import type { LocatedCheckpoint } from '../history/checkpoints.ts';

export interface RecordedTurn extends Turn, LocatedCheckpoint {}

/** Stores name the copies of a turn in their own ways, but every copy keeps its time and its prompt. */
export const identityOf = (row: CheckpointRow): string => `${row.startedAtMs} ${row.prompt}`;

const byPath = (files: FileChange[] = []) => new Map(files.map((file) => [file.path, file]));

/** Without `rows`, the whole session. Turns that were resolved before are not read again. */
export async function loadTree(
  core: Core,
  session: SessionRow,
  rows = core.checkpoints.rowsOf(session.id),
): Promise<TurnTree<RecordedTurn>> {
  const filesByTurn = await core.resolver.cachedTurns(session, rows);
  const ours = core.state.select().from(standings).where(eq(standings.sessionId, session.id)).all();
  const ourStandings = new Map(ours.map(({ checkpointId, standing }) => [checkpointId, standing]));
  const turns = rows.map((row, position): RecordedTurn => {
    const scanned = scannedTurnOf(row);
    return {
      row,
      session,
      id: row.id,
      parentId: scanned.parentId === null ? null : checkpointIdOf(session.id, scanned.parentId),
      abandoned: scanned.abandoned ?? false,
      revertBatch: (row.status === 'undone' && (ourStandings.get(row.id) ?? scanned).revertBatch) || undefined,
      identity: identityOf(row),
      files: byPath(filesByTurn[position]),
    };
  });
  return new TurnTree(turns);
}

/** Brings these turns' files up to date with their stores, which may have lost a backup since they were resolved. */
export async function reread(core: Core, turns: Iterable<RecordedTurn>): Promise<void> {
  // The others were read just now.
  for (const { session, rows, turns: cached } of bySession([...turns].filter(({ row }) => row.resolved))) {
    const fresh = await core.resolver.readTurns(session, rows);
    for (const [position, turn] of cached.entries()) turn.files = byPath(fresh[position]);
  }
}
