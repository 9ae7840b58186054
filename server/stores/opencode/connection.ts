import { readFileSync, statSync } from 'node:fs';
import Database from 'better-sqlite3';
import { LRUCache } from 'lru-cache';
import { LIMITS } from '../../../shared/limits.ts';
import { causeOf, codeOf } from '../../domain/system-error.ts';
import { statFile } from '../support/disk.ts';
import { stampOf } from '../support/file-stamps.ts';

export interface Connection {
  database: Database.Database;
  close(): void;
}

/** Empty while the write-ahead log holds nothing, as when merely opening the database has created it. */
export function logStampOf(file: string): string {
  const log = statFile(`${file}-wal`);
  return log.state === 'ok' && log.value.size > 0 ? `${log.value.size}:${log.value.mtimeMs}` : '';
}

/** The two header bytes that say whether a database has a write-ahead log (2) or not (1). */
const JOURNAL_BYTES = [18, 20] as const;
const images = new LRUCache<string, Database.Database>({ max: 1, ttl: 60_000, ttlAutopurge: true });

function imageOf(file: string): Database.Database {
  const key = `${file} ${stampOf(file)}`;
  const image = images.get(key) ?? new Database(readFileSync(file).fill(1, ...JOURNAL_BYTES), { readonly: true });
  images.set(key, image);
  return image;
}

/**
 * Read-only, so it can never checkpoint the log, and not `immutable`, which would ignore it. SQLite cannot read even
 * so unless its two side files exist or can be made. Where they cannot, a database with no log is read into memory.
 */
export function connect(file: string): Connection {
  const database = new Database(file, { readonly: true, fileMustExist: true, timeout: 2000 });
  try {
    database.pragma('schema_version');
    return { database, close: () => database.close() };
  } catch (error) {
    database.close();
    if (!/^SQLITE_(?:READONLY|CANTOPEN)/.test(codeOf(error) ?? '')) throw error;
    if (logStampOf(file) === '' && statSync(file).size <= LIMITS.contentBytes)
      return { database: imageOf(file), close() {} };
    const advice = 'SQLite needs to create files beside it. Copy the folder to a place that can be written to.';
    throw new Error(`${causeOf(error)}. ${advice}`, { cause: error });
  }
}
