import { parseJson } from '../support/json-fields.ts';
import { type Conversations, exportedMessage, type ListedSession, Message, Part } from './records.ts';
import { type Row, SessionRow, type Tables } from './tables.ts';

// From 1.2 on: the tables session, message and part.

// Index lookups, and the rows of each session's last messages: those are the ones that still change.
const NEWEST = 'from message where session_id = session.id order by time_created desc, id desc limit 3';
const ACTIVITY = `(select count(*) from message where session_id = session.id) as message_count,
  (select max(rowid) from part where session_id = session.id) as last_part,
  (select max(time_updated) from (select time_updated ${NEWEST})) as message_time,
  (select max(time_updated) from part where message_id in (select id ${NEWEST})) as part_time`;

type Activity = Record<'message_count' | 'last_part' | 'message_time' | 'part_time', number | null>;

export function listV1Sessions(tables: Tables): ListedSession[] {
  return tables.all<Activity>(`select ${tables.sessionColumns('session')}, ${ACTIVITY} from session`).map((row) => {
    const record = SessionRow.parse(row);
    return {
      record,
      place: { kind: 'database', file: tables.file },
      stamp: [row.message_count, row.last_part, row.message_time, row.part_time].join(),
      modifiedAtMs: Math.max(record.updatedAtMs, row.message_time ?? 0, row.part_time ?? 0),
    };
  });
}

export function v1Conversations(tables: Tables): Omit<Conversations, 'close'> {
  const inOrder = 'from message where session_id = ? order by time_created, id';
  const partRows = (id: string) => tables.all<Row>('select id, data from part where message_id = ? order by id', id);
  return {
    session: (id) =>
      tables
        .all(`select ${tables.sessionColumns('session')} from session where id = ?`, id)
        .map((row) => SessionRow.parse(row))[0],
    heads: (id) =>
      tables.all(`select id, time_created as createdAtMs, cast(time_updated as text) as stamp ${inOrder}`, id),
    message(_sessionId, id) {
      const [row] = tables.all<Row>('select id, data from message where id = ?', id);
      return row ? tables.parse(Message, row) : { state: 'missing' };
    },
    parts: (id) => partRows(id).map((row) => tables.parse(Part, row)),
    exported: (sessionId) =>
      tables.all<Row>(`select id, data ${inOrder}`, sessionId).map(({ id, data }) =>
        exportedMessage(
          id,
          parseJson(data),
          partRows(id).map((part) => [part.id, parseJson(part.data)]),
        ),
      ),
  };
}
