import { z } from 'zod';
import type { Read } from '../../support/disk.ts';
import type { Fields } from '../../support/json-fields.ts';
import type { Conversations, ListedSession, SessionRecord } from '../records.ts';
import { type Row, SessionRow, type Tables } from '../tables.ts';
import { folderOf, type OutlineRow, outlineOf, ROW_TYPES, type RowHead } from './outline.ts';
import { messageOf, partsOf } from './rows.ts';

// OpenCode 2: the tables session_v2, session_message and session_part.

const Data = z.record(z.string(), z.unknown());
const NEWEST = 'from session_message where session_id = session_v2.id order by seq desc limit 3';

interface Columns {
  directory: string;
  path: string | null;
  fork_session_id: string | null;
  time_suspended: number | null;
}
type Activity = Record<'message_count' | 'message_time' | 'part_time', number | null>;

const columnsOf = (tables: Tables) => `${tables.sessionColumns('session_v2')}, path, fork_session_id, time_suspended`;
const recordOf = (row: Columns): SessionRecord => ({
  ...SessionRow.parse(row),
  forkedFrom: row.fork_session_id ?? undefined,
});

export function listV2Sessions(tables: Tables): ListedSession[] {
  const partTime = `(select max(time_updated) from session_part where message_id in (select id ${NEWEST}))`;
  const query = `select ${columnsOf(tables)},
    (select count(*) from session_message where session_id = session_v2.id) as message_count,
    (select max(time_updated) from (select time_updated ${NEWEST})) as message_time,
    ${tables.names.has('session_part') ? partTime : 'null'} as part_time from session_v2`;
  return tables.all<Columns & Activity>(query).map((row) => {
    const record = recordOf(row);
    return {
      record,
      place: { kind: 'v2', file: tables.file },
      stamp: [row.message_count, row.message_time, row.part_time, row.time_suspended].join(),
      modifiedAtMs: Math.max(record.updatedAtMs, row.message_time ?? 0, row.part_time ?? 0, row.time_suspended ?? 0),
    };
  });
}

export function v2Conversations(tables: Tables): Omit<Conversations, 'close'> {
  const sessionRow = (id: string) =>
    tables.all<Columns>(`select ${columnsOf(tables)} from session_v2 where id = ?`, id)[0];

  function readRow(id: string): Read<{ type: string; data: Fields }> {
    const [row] = tables.all<Row & { type: string }>('select id, type, data from session_message where id = ?', id);
    if (!row) return { state: 'missing' };
    const read = tables.parse(Data, row);
    if (read.state !== 'ok') return read;
    const query = 'select message_id as id, data from session_part where message_id = ? order by ordinal';
    const content: Fields[] = [];
    for (const part of tables.names.has('session_part') ? tables.all<Row>(query, id) : []) {
      const entry = tables.parse(Data, part);
      if (entry.state !== 'ok') return entry;
      content.push(entry.value);
    }
    return { state: 'ok', value: { type: row.type, data: { ...read.value, ...(content.length > 0 && { content }) } } };
  }

  // A row is asked for as a message and then for its parts.
  let lastRead: { id: string; read: ReturnType<typeof readRow> } | undefined;
  function rowOf(id: string): ReturnType<typeof readRow> {
    if (lastRead?.id !== id) lastRead = { id, read: readRow(id) };
    return lastRead.read;
  }

  function dataOf(id: string): Fields {
    const read = rowOf(id);
    return read.state === 'ok' ? read.value.data : {};
  }

  const outlines = new Map<string, Map<string, OutlineRow>>();
  function outline(sessionId: string): Map<string, OutlineRow> {
    const known = outlines.get(sessionId);
    if (known) return known;
    const session = sessionRow(sessionId);
    const heads = tables.all<RowHead>(
      `select id, type, time_created as createdAtMs, time_updated as updatedAtMs
        from session_message where session_id = ? order by seq`,
      sessionId,
    );
    const rows = session ? outlineOf(heads, folderOf(session.directory, session.path), dataOf) : [];
    const byId = new Map(rows.map((row) => [row.id, row]));
    outlines.set(sessionId, byId);
    return byId;
  }

  return {
    session(id) {
      const row = sessionRow(id);
      return row && recordOf(row);
    },
    heads: (sessionId) =>
      [...outline(sessionId).values()]
        .filter(({ type, openerId }) => openerId || !ROW_TYPES.has(type))
        .map(({ id, createdAtMs, updatedAtMs, openerId, folder }) => ({
          id,
          createdAtMs,
          stamp: `${updatedAtMs} ${openerId} ${folder.root}`,
        })),
    message(sessionId, id) {
      const row = outline(sessionId).get(id);
      if (!row) return { state: 'missing' };
      if (!ROW_TYPES.has(row.type)) {
        const detail = `Row ${id} is of type ${row.type}, which a newer version must have written. Turns may be missing.`;
        return { state: 'failed', problem: { code: 'unknown-format', file: tables.file, detail } };
      }
      // Its columns still say what a damaged row was, and `parts` reports it.
      return { state: 'ok', value: messageOf(row, dataOf(id)) };
    },
    parts(id) {
      const read = rowOf(id);
      if (read.state !== 'ok') return [read];
      return partsOf(read.value.type, read.value.data).map((value) => ({ state: 'ok', value }));
    },
    exported: (sessionId) =>
      [...outline(sessionId).values()].map(({ id, type }) => {
        const read = rowOf(id);
        const row = read.state === 'ok' && ROW_TYPES.has(type) ? { ...read.value.data, id, type } : undefined;
        return { id, isReply: type === 'assistant', row };
      }),
    isBusy: (sessionId) => Boolean(sessionRow(sessionId)?.time_suspended),
  };
}
