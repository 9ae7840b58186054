import type { CheckpointRow, SessionRow } from '../../db/index-schema.ts';
import type { LocatedCheckpoint } from './checkpoints.ts';

export interface SessionTurns<Turn = LocatedCheckpoint> {
  session: SessionRow;
  turns: Turn[];
  rows: CheckpointRow[];
}

/** A session is opened once for all of its turns that are to be read. */
export function bySession<Turn extends LocatedCheckpoint>(turns: Iterable<Turn>): SessionTurns<Turn>[] {
  const groups = new Map<string, SessionTurns<Turn>>();
  for (const turn of new Set(turns)) {
    const group = groups.get(turn.session.id) ?? { session: turn.session, turns: [], rows: [] };
    group.turns.push(turn);
    group.rows.push(turn.row);
    groups.set(turn.session.id, group);
  }
  return [...groups.values()];
}
