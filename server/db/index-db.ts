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
const INDEX_FORMAT = 5;
/** A new index is first filled without waiting for the disk. A power cut could leave anything in it until then. */
const UNSEALED = 0;

const formatOf = (client: Database): unknown => client.pragma('user_version', { simple: true });

function open(file: string): IndexDb {
  const client = openSqlite(file);
  try {
    // Before anything is read: SQLite sizes its cache in pages at that moment.
    client.pragma('page_size = 16384');
    const isNew = client.pragma('page_count', { simple: true }) === 0;
    if (!isNew && formatOf(client) !== INDEX_FORMAT) throw new Error(`The index has format ${formatOf(client)}.`);
    client.pragma('journal_mode = WAL');
    client.pragma(`synchronous = ${isNew ? 'OFF' : 'NORMAL'}`);
    // Every batch of a scan touches the same index pages; a longer log copies and syncs them less often.
    client.pragma('wal_autocheckpoint = 1250');
    client.pragma('journal_size_limit = 1000000');
    const db = drizzle(client, { casing: 'snake_case' });
    migrate(db, { migrationsFolder: packageFile('drizzle', 'index') });
    return db;
  } catch (error) {
    client.close();
    throw error;
  }
}

/** Gives a new index its format, so that the next start keeps it. */
export function sealIndexDb({ $client: client }: IndexDb): void {
  if (!client.open || formatOf(client) !== UNSEALED) return;
  try {
    client.pragma('synchronous = NORMAL');
    // A checkpoint syncs the whole file, but only if it has something to copy.
    client.pragma(`user_version = ${UNSEALED}`);
    client.pragma('wal_checkpoint(TRUNCATE)');
    client.pragma(`user_version = ${INDEX_FORMAT}`);
  } catch (error) {
    // It still serves this process.
    if (!isOutOfSpace(error)) throw error;
  }
}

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
