import type Database from 'better-sqlite3';
import { z } from 'zod';
import { causeOf } from '../../domain/system-error.ts';
import type { Read } from '../support/disk.ts';
import { StampedCache, stampOf } from '../support/file-stamps.ts';
import { parseJson } from '../support/json-fields.ts';
import { type Connection, connect, logStampOf } from './connection.ts';
import {
  type Conversations,
  exportedMessage,
  type ListedSession,
  Message,
  Part,
  SessionMetadata,
  type SessionRecord,
} from './records.ts';

// Only session, message, part and session_message are ever named here. The others hold credentials, or are huge.

/** Older releases have no metadata. */
function sessionColumns(database: Database.Database): string {
  const hasMetadata = database.prepare("select 1 from pragma_table_info('session') where name = 'metadata'").get();
  return `id, project_id, parent_id, directory, title, version, time_created, time_updated, time_archived,
    ${hasMetadata ? '' : 'null as'} metadata,
    case when json_valid(revert) then revert ->> 'messageID' end as reverted_from`;
}

const SessionRow = z
  .object({
    id: z.string(),
    project_id: z.string(),
    parent_id: z.string().nullable(),
    directory: z.string(),
    title: z.string(),
    version: z.string(),
    time_created: z.number(),
    time_updated: z.number(),
    time_archived: z.number().nullable(),
    metadata: z.string().catch(''),
    reverted_from: z.string().nullable().catch(null),
  })
  .transform(
    (row): SessionRecord => ({
      id: row.id,
      projectId: row.project_id,
      parentId: row.parent_id,
      directory: row.directory,
      title: row.title,
      version: row.version,
      revertedFrom: row.reverted_from,
      createdAtMs: row.time_created,
      updatedAtMs: row.time_updated,
      archived: Boolean(row.time_archived),
      copy: SessionMetadata.parse(parseJson(row.metadata))?.rewindow,
    }),
  );

// Index lookups, and the rows of each session's last messages: those are the ones that still change.
const NEWEST = 'from message where session_id = session.id order by time_created desc, id desc limit 3';
const ACTIVITY = `(select count(*) from message where session_id = session.id) as message_count,
  (select max(rowid) from part where session_id = session.id) as last_part,
  (select max(time_updated) from (select time_updated ${NEWEST})) as message_time,
  (select max(time_updated) from part where message_id in (select id ${NEWEST})) as part_time`;

type Activity = Record<'message_count' | 'last_part' | 'message_time' | 'part_time', number | null>;

function withDatabase<Value>(file: string, read: (database: Database.Database) => Value): Read<Value> {
  let connection: Connection | undefined;
  try {
    connection = connect(file);
    return { state: 'ok', value: read(connection.database) };
  } catch (error) {
    const detail = error instanceof z.ZodError ? z.prettifyError(error) : causeOf(error);
    return { state: 'failed', problem: { code: 'cannot-read', file, detail } };
  } finally {
    connection?.close();
  }
}

function hasSecondEngineRows(database: Database.Database): boolean {
  const table = database.prepare("select 1 from sqlite_master where name = 'session_message'").get();
  return Boolean(table && database.prepare('select 1 from session_message limit 1').get());
}

export interface DatabaseListing {
  sessions: ListedSession[];
  hasSecondEngineRows: boolean;
}

const listings = new StampedCache<Read<DatabaseListing>>(100);

export function listDatabase(file: string): Read<DatabaseListing> {
  const read = (database: Database.Database): DatabaseListing => ({
    hasSecondEngineRows: hasSecondEngineRows(database),
    sessions: database
      .prepare<[], Activity>(`select ${sessionColumns(database)}, ${ACTIVITY} from session`)
      .all()
      .map((row) => {
        const record = SessionRow.parse(row);
        return {
          record,
          place: { kind: 'database', file },
          stamp: [row.message_count, row.last_part, row.message_time, row.part_time].join(),
          modifiedAtMs: Math.max(record.updatedAtMs, row.message_time ?? 0, row.part_time ?? 0),
        };
      }),
  });
  return listings.get(file, () => withDatabase(file, read), `${stampOf(file)} ${logStampOf(file)}`);
}

/** Passes each row that might name a snapshot. It fails on a row that is not JSON, which could have named any. */
export function visitSnapshotRows(file: string, visit: (json: string) => void): Read<void> {
  return withDatabase(file, (database) => {
    const queries = [
      "select id, revert as data from session where revert <> ''",
      `select id, data from part where instr(data, '"snapshot"') or instr(data, '"hash"') or not json_valid(data)`,
      ...(hasSecondEngineRows(database) ? ['select id, data from session_message'] : []),
    ];
    for (const query of queries) {
      const rows = database.prepare<[], { id: string; data: string; valid: number }>(
        `select id, data, json_valid(data) as valid from (${query})`,
      );
      for (const { id, data, valid } of rows.iterate()) {
        if (!valid) throw new Error(`Row ${id} is not valid JSON.`);
        visit(String(data));
      }
    }
  });
}

interface Row {
  id: string;
  data: string;
}

export function openDatabase(file: string): Conversations {
  const { database, close } = connect(file);
  const statements = new Map<string, Database.Statement<[string]>>();
  // Each query is its own short transaction, so OpenCode's checkpoints are never held up.
  function rows<Result>(sql: string, key: string): Result[] {
    const statement = statements.get(sql) ?? database.prepare<[string]>(sql);
    statements.set(sql, statement);
    return statement.all(key) as Result[];
  }
  function parse<Value>(schema: z.ZodType<Value>, { id, data }: Row): Read<Value> {
    try {
      return { state: 'ok', value: schema.parse(JSON.parse(data)) };
    } catch (error) {
      const cause = error instanceof z.ZodError ? z.prettifyError(error) : causeOf(error);
      return { state: 'failed', problem: { code: 'bad-record', file, detail: `Row ${id}: ${cause}` } };
    }
  }
  const partRows = (id: string) => rows<Row>('select id, data from part where message_id = ? order by id', id);
  return {
    session: (id) =>
      rows(`select ${sessionColumns(database)} from session where id = ?`, id).map((row) => SessionRow.parse(row))[0],
    heads: (id) =>
      rows(
        'select id, cast(time_updated as text) as stamp from message where session_id = ? order by time_created, id',
        id,
      ),
    message(_sessionId, id) {
      const [row] = rows<Row>('select id, data from message where id = ?', id);
      return row ? parse(Message, row) : { state: 'missing' };
    },
    parts: (id) => partRows(id).map((row) => parse(Part, row)),
    exported: (sessionId) =>
      rows<Row>('select id, data from message where session_id = ? order by time_created, id', sessionId).map(
        ({ id, data }) =>
          exportedMessage(
            id,
            parseJson(data),
            partRows(id).map((part) => [part.id, parseJson(part.data)]),
          ),
      ),
    close,
  };
}
