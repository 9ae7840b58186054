import type { Read } from '../support/disk.ts';
import { StampedCache, stampOf } from '../support/file-stamps.ts';
import { type Connection, connect, logStampOf } from './connection.ts';
import type { Conversations, ListedSession, SessionPlace } from './records.ts';
import { detailOf, type Row, Tables } from './tables.ts';
import { listV1Sessions, v1Conversations } from './v1-sessions.ts';
import { acrossMigration, mergeSessions } from './v2/migration.ts';
import { ROW_TYPES } from './v2/outline.ts';
import { listV2Sessions, v2Conversations } from './v2/sessions.ts';

function withTables<Value>(file: string, read: (tables: Tables) => Read<Value>): Read<Value> {
  let connection: Connection | undefined;
  try {
    connection = connect(file);
    return read(new Tables(file, connection.database));
  } catch (error) {
    return { state: 'failed', problem: { code: 'cannot-read', file, detail: detailOf(error) } };
  } finally {
    connection?.close();
  }
}

export interface DatabaseListing {
  sessions: ListedSession[];
  hasV2: boolean;
  /** A table with sessions or turns that are not read. */
  unknownTable: string | undefined;
}

function unknownTableOf(tables: Tables): string | undefined {
  const newer = [...tables.names].find((name) => Number(/^(?:session|message|part)\w*_v(\d+)$/.exec(name)?.[1]) > 2);
  // The previews of OpenCode 2 wrote this table beside the old `session`.
  const isPreview =
    !tables.hasV2 && tables.names.has('session_message') && tables.all('select 1 from session_message limit 1')[0];
  return newer ?? (isPreview ? 'session_message' : undefined);
}

const listings = new StampedCache<Read<DatabaseListing>>(100);

export function listDatabase(file: string): Read<DatabaseListing> {
  function read(tables: Tables): Read<DatabaseListing> {
    const { hasV1, hasV2 } = tables;
    const unknownTable = unknownTableOf(tables);
    if (!hasV1 && !hasV2 && unknownTable !== 'session_message') {
      const detail = 'It has none of the known tables of sessions, so a newer version may have written it.';
      return { state: 'failed', problem: { code: 'unknown-format', file, detail } };
    }
    const old = hasV1 ? listV1Sessions(tables) : [];
    const sessions = hasV2 ? mergeSessions(tables, old, listV2Sessions(tables)) : old;
    return { state: 'ok', value: { sessions, hasV2, unknownTable } };
  }
  return listings.get(file, () => withTables(file, read), `${stampOf(file)} ${logStampOf(file)}`);
}

/** Passes each row that might name a snapshot. It fails on a row that it does not understand, which could have named any. */
export function visitSnapshotRows(file: string, visit: (json: string) => void): Read<void> {
  return withTables(file, (tables) => {
    const queries = [
      tables.hasV1 && "select id, revert as data from session where revert <> ''",
      tables.hasV1 &&
        `select id, data from part where instr(data, '"snapshot"') or instr(data, '"hash"') or not json_valid(data)`,
      tables.hasV2 && "select id, revert as data from session_v2 where revert <> ''",
      tables.hasV2 && 'select id, data from session_message',
    ];
    for (const query of queries.filter(Boolean)) {
      const rows = tables.database.prepare<[], Row & { valid: number }>(
        `select id, data, json_valid(data) as valid from (${query})`,
      );
      for (const { id, data, valid } of rows.iterate()) {
        if (!valid) throw new Error(`Row ${id} is not valid JSON.`);
        visit(String(data));
      }
    }
    const types = tables.hasV2 ? tables.all<{ type: string }>('select distinct type from session_message') : [];
    const unknown = types.find(({ type }) => !ROW_TYPES.has(type));
    if (!unknown) return { state: 'ok', value: undefined };
    const detail = `Rows of type ${unknown.type} are not understood.`;
    return { state: 'failed', problem: { code: 'unknown-format', file, detail } };
  });
}

export function openDatabase({ kind, file }: SessionPlace): Conversations {
  const { database, close } = connect(file);
  try {
    const tables = new Tables(file, database);
    if (kind !== 'v2') return { ...v1Conversations(tables), close };
    const current = v2Conversations(tables);
    return { ...(tables.hasV1 ? acrossMigration(tables, v1Conversations(tables), current) : current), close };
  } catch (error) {
    close();
    throw error;
  }
}
