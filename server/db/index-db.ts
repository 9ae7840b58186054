import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from 'better-sqlite3';
import { type BetterSQLite3Database, drizzle } from 'drizzle-orm/better-sqlite3';
import { migrate } from 'drizzle-orm/better-sqlite3/migrator';
import { RewindowError } from '../../shared/errors.ts';
import { codeOf, isOutOfSpace } from '../domain/system-error.ts';
import { packageFile } from '../package-files.ts';
import { openSqlite } from './sqlite.ts';

export type IndexDb = BetterSQLite3Database & { $client: Database };

/** Raise this when the schema or what an adapter stores changes: an index of another format is rebuilt. */
const INDEX_FORMAT = 11;

const formatOf = (client: Database): unknown => client.pragma('user_version', { simple: true });

function open(file: string): IndexDb {
  const client = openSqlite(file);
  try {
    // Before anything is read: SQLite sizes its cache in pages at that moment.
    client.pragma('page_size = 16384');
    const isNew = client.pragma('page_count', { simple: true }) === 0;
    if (!isNew && formatOf(client) !== INDEX_FORMAT) throw new Error(`The index has format ${formatOf(client)}.`);
    client.pragma('journal_mode = WAL');
    client.pragma('synchronous = NORMAL');
    // Every batch of a scan touches the same index pages; a longer log copies and syncs them less often.
    client.pragma('wal_autocheckpoint = 1250');
    client.pragma('journal_size_limit = 1000000');
    const db = drizzle(client, { casing: 'snake_case' });
    migrate(db, { migrationsFolder: packageFile('drizzle', 'index') });
    if (isNew) client.pragma(`user_version = ${INDEX_FORMAT}`);
    return db;
  } catch (error) {
    client.close();
    throw error;
  }
}

/** Grows with every write, so a cache can tell whether it is still good. */
export const revisionOf = ({ $client: client }: IndexDb): number =>
  Number(client.prepare('select total_changes()').pluck().get());

export function isDamaged({ $client: client }: IndexDb): boolean {
  try {
    return client.open && client.pragma('quick_check(1)', { simple: true }) !== 'ok';
  } catch (error) {
    return /^SQLITE_(?:CORRUPT|NOTADB)/.test(codeOf(error) ?? '');
  }
}

/** Copies an empty index over this one. The connection and its prepared statements stay good. */
export async function emptyIndexDb(index: IndexDb): Promise<void> {
  const empty = open(':memory:').$client;
  await empty.backup(index.$client.name).finally(() => empty.close());
}

/** Deleted rows linger in free pages, in the search index and in the log. */
export function scrubIndexDb({ $client: client }: IndexDb): void {
  client.exec(`delete from paths where id not in (select path_id from checkpoint_paths);
    insert into checkpoint_text (checkpoint_text) values ('optimize'); vacuum`);
  client.pragma('wal_checkpoint(TRUNCATE)');
}

function removeIndexDb(dataDir: string): void {
  for (const suffix of ['', '-wal', '-shm']) rmSync(join(dataDir, `index.db${suffix}`), { force: true });
}

/** The index is only a cache: one that will not open is replaced, and on a full disk it lives in memory. */
export function openIndexDb(dataDir: string): IndexDb {
  const file = join(dataDir, 'index.db');
  try {
    return open(file);
  } catch (error) {
    if (error instanceof RewindowError) throw error;
    if (isOutOfSpace(error)) return open(':memory:');
    removeIndexDb(dataDir);
    return open(file);
  }
}
