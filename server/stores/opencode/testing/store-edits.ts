import { join } from 'node:path';
import Database from 'better-sqlite3';
import type { StoreHome } from '../../testing/store-home.ts';
import { storeNameOf } from '../snapshot-stores.ts';

export const databaseFile = ({ store }: StoreHome): string => join(store.root, 'opencode.db');

/** Where the builder keeps a workspace's snapshots. */
export function gitDirOf(place: StoreHome, workspace = place.workspace): string {
  return join(place.store.root, 'snapshot', storeNameOf(`project ${workspace}`), storeNameOf(workspace));
}

export function runSql(place: StoreHome, sql: string, ...values: unknown[]): void {
  const database = new Database(databaseFile(place));
  database.pragma('synchronous = off');
  database.prepare(sql).run(...values);
  database.close();
}

/** Appends to the newest message. */
export function addPart(place: StoreHome, data: string | object): void {
  runSql(
    place,
    "insert into part select id || '+', message_id, session_id, time_created, time_updated, ? from part order by rowid desc limit 1",
    typeof data === 'string' ? data : JSON.stringify(data),
  );
}
