import type { CheckpointRow, SessionRow } from '../../db/index-schema.ts';
import type { LocatedCheckpoint } from '../history/checkpoints.ts';

export interface SessionTurns {
  session: SessionRow;
  rows: CheckpointRow[];
}

/** A session is opened once for all of its turns that are to be read. */
export function bySession(turns: LocatedCheckpoint[]): SessionTurns[] {
  const groups = new Map<string, SessionTurns>();
  for (const { session, row } of turns) {
    const group = groups.get(session.id) ?? { session, rows: [] };
    group.rows.push(row);
    groups.set(session.id, group);
  }
  return [...groups.values()];
}
