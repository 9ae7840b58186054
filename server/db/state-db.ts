import { join } from 'node:path';
import type { Database } from 'better-sqlite3';
import { type BetterSQLite3Database, drizzle } from 'drizzle-orm/better-sqlite3';
import { migrate } from 'drizzle-orm/better-sqlite3/migrator';
import { packageFile } from '../package-files.ts';
import { openSqlite } from './sqlite.ts';

export type StateDb = BetterSQLite3Database & { $client: Database };

export function openStateDb(dataDir: string): StateDb {
  const client = openSqlite(join(dataDir, 'state.db'));
  client.pragma('journal_mode = WAL');
  client.pragma('synchronous = FULL');
  const db = drizzle(client, { casing: 'snake_case' });
  // A migration that rebuilds a table would otherwise cascade into its child rows.
  client.pragma('foreign_keys = OFF');
  migrate(db, { migrationsFolder: packageFile('drizzle', 'state') });
  client.pragma('foreign_keys = ON');
  return db;
}
