import { readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Database from 'better-sqlite3';
import { writeDated } from '../../support/building.ts';
import { START_MS, type StoreHome } from '../../testing/store-home.ts';
import { storeNameOf } from '../snapshot-stores.ts';

export const databaseFile = ({ store }: StoreHome): string => join(store.root, `${store.source}.db`);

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

export function removeObject(gitDir: string, id: string): void {
  rmSync(join(gitDir, 'objects', id.slice(0, 2), id.slice(2)));
}

/** Rewrites the store as 1.1 kept it: JSON files, and one flat git directory. Returns that directory. */
export function downgrade(place: StoreHome, asSaved = (json: string) => json): string {
  const database = new Database(databaseFile(place));
  const rows = (table: string) => database.prepare<[], Record<string, string>>(`select * from ${table}`).all();
  const write = (path: string, value: unknown) =>
    writeDated(join(place.store.root, 'storage', `${path}.json`), asSaved(JSON.stringify(value, null, 2)), START_MS);
  for (const { id, project_id: projectID, directory, title } of rows('session')) {
    const time = { created: START_MS, updated: START_MS };
    write(`session/${projectID}/${id}`, { id, projectID, directory, title, version: '1.1.65', time });
  }
  for (const { id, session_id, data = '' } of rows('message')) write(`message/${session_id}/${id}`, JSON.parse(data));
  for (const { id, message_id, data = '' } of rows('part')) write(`part/${message_id}/${id}`, JSON.parse(data));
  database.close();
  rmSync(databaseFile(place));
  const flat = dirname(gitDirOf(place));
  for (const name of readdirSync(gitDirOf(place))) renameSync(join(gitDirOf(place), name), join(flat, name));
  rmSync(gitDirOf(place), { recursive: true });
  return flat;
}
