import { existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from 'better-sqlite3';
import { type BetterSQLite3Database, drizzle } from 'drizzle-orm/better-sqlite3';
import { migrate } from 'drizzle-orm/better-sqlite3/migrator';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { RewindowError } from '../../shared/errors.ts';
import { causeOf, codeOf, isOutOfSpace } from '../domain/system-error.ts';
import { packageFile } from '../package-files.ts';
import { openSqlite } from './sqlite.ts';

export type StateDb = BetterSQLite3Database & { $client: Database };

function damaged(file: string, cause: string): RewindowError {
  return new RewindowError(
    'cannot_start',
    `${file} is damaged (${cause}). It holds your pins, notes and the log of operations, so it was left as it is. ` +
      'Put back a copy from a backup, or salvage it with the ".recover" command of sqlite3. ' +
      'To start without it, rename it; the files in the vault then stay as they are.',
  );
}

function findDamage(client: Database): RewindowError | undefined {
  try {
    const verdict = client.pragma('quick_check(1)', { simple: true });
    return verdict === 'ok' ? undefined : damaged(client.name, String(verdict).replace(/\s+/g, ' '));
  } catch (error) {
    if (/^SQLITE_(?:CORRUPT|NOTADB)/.test(codeOf(error) ?? '')) return damaged(client.name, causeOf(error));
    throw error;
  }
}

/** What is wrong with an open state.db, and what to do. */
export const damageOfStateDb = (state: StateDb): string | undefined => findDamage(state.$client)?.message;

/** How many migrations it has had. Throws unless it is whole and of a format that this version knows. */
function checkFormat(client: Database, migrationsFolder: string): number {
  const damage = findDamage(client);
  if (damage) throw damage;
  const tables = client.prepare("select name from sqlite_schema where type = 'table'").pluck().all();
  if (tables.length === 0) return 0;
  if (!tables.includes('__drizzle_migrations')) throw damaged(client.name, 'it is not a database of Rewindow');
  const applied = client.prepare('select created_at from __drizzle_migrations').pluck().all().map(Number);
  const newestKnown = Math.max(...readMigrationFiles({ migrationsFolder }).map((each) => each.folderMillis));
  if (applied.some((atMs) => atMs > newestKnown)) {
    throw new RewindowError(
      'cannot_start',
      `${client.name} was written by a newer Rewindow, so it was left as it is. ` +
        'Update Rewindow, or give this version a folder of its own with --data-dir.',
    );
  }
  return applied.length;
}

function backUp(client: Database, backup: string): void {
  const partial = `${backup}.partial`;
  rmSync(partial, { force: true });
  client.prepare('vacuum into ?').run(partial);
  renameSync(partial, backup);
}

/**
 * For a first start on a full disk, which is when many users come. They can browse, and delete for good to make room.
 * Whatever would have to last is refused.
 */
function openInMemory(migrationsFolder: string): StateDb {
  const client = openSqlite(':memory:');
  const db = drizzle(client, { casing: 'snake_case' });
  migrate(db, { migrationsFolder });
  client.function('refuse', () => {
    throw new RewindowError(
      'no_space',
      'The disk was full when Rewindow started, so it can save nothing. Make room, with "delete now" if need be, ' +
        'and start it again.',
    );
  });
  const lasting = { settings: 'true', local_titles: 'true', saved_turns: 'true', operations: 'not new.final' };
  for (const [table, when] of Object.entries(lasting)) {
    client.exec(`create trigger no_${table} before insert on ${table} when ${when} begin select refuse(); end`);
  }
  return db;
}

/** state.db cannot be rebuilt, so one that is damaged or newer is refused, and never written to. */
export function openStateDb(dataDir: string, migrationsFolder = packageFile('drizzle', 'state')): StateDb {
  const file = join(dataDir, 'state.db');
  // SQLite takes an empty file for a new database, which beside a vault it is not.
  if (statSync(file, { throwIfNoEntry: false })?.size === 0 && existsSync(join(dataDir, 'vault'))) {
    throw damaged(file, 'it is empty');
  }
  const client = openSqlite(file);
  let applied: number | undefined;
  try {
    applied = checkFormat(client, migrationsFolder);
    // The default rollback journal, unlike WAL, needs no free space for reading and keeps all data in the one file.
    client.pragma('synchronous = EXTRA');
    // Without this, macOS leaves a flush in the drive's cache.
    client.pragma('fullfsync = ON');
    const db = drizzle(client, { casing: 'snake_case' });
    if (applied < readMigrationFiles({ migrationsFolder }).length) {
      if (applied > 0) backUp(client, `${file}.format-${applied}.bak`);
      // A migration that rebuilds a table would otherwise cascade into its child rows.
      client.pragma('foreign_keys = OFF');
      migrate(db, { migrationsFolder });
    }
    client.pragma('foreign_keys = ON');
    return db;
  } catch (error) {
    client.close();
    if (applied !== 0 || !isOutOfSpace(error)) throw error;
    rmSync(file);
    return openInMemory(migrationsFolder);
  }
}
