import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { openSqlite } from '../db/sqlite.ts';
import { codeOf, isMissing, isOutOfSpace } from '../domain/system-error.ts';

export interface DataFolder {
  path: string;
  token: string;
  /** Tells later processes where this one listens. */
  announce(port: number): void;
  release(): void;
}

/** Browsing has to work on a full disk, where these files are a convenience. */
function writeIfSpace(file: string, text: string): void {
  try {
    writeFileAtomic.sync(file, text, { mode: 0o600 });
  } catch (error) {
    if (!isOutOfSpace(error)) throw error;
  }
}

function tokenOf(path: string): string {
  const file = join(path, 'token');
  const saved = existsSync(file) ? readFileSync(file, 'utf8').trim() : '';
  if (/^[\w-]{32,}$/.test(saved)) return saved;
  const token = randomBytes(32).toString('base64url');
  writeIfSpace(file, token);
  return token;
}

/**
 * Null while another process owns the folder. The lock is SQLite's file lock, which the system drops
 * the moment its holder dies, so nothing goes stale.
 */
export function claimDataFolder(path: string): DataFolder | null {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  chmodSync(path, 0o700);
  const lock = openSqlite(join(path, 'lock'), { timeout: 0 });
  try {
    lock.pragma('journal_mode = MEMORY');
    lock.exec('BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if (codeOf(error) === 'SQLITE_BUSY') return null;
    throw error;
  }
  const portFile = join(path, 'port');
  rmSync(portFile, { force: true });
  return {
    path,
    token: tokenOf(path),
    announce: (port) => writeIfSpace(portFile, String(port)),
    release() {
      rmSync(portFile, { force: true });
      lock.close();
    },
  };
}

export interface ServerAddress {
  origin: string;
  token: string;
}

/** Where the folder's owner listens. Null while it is still starting, or is a command that serves nothing. */
export function ownerAddress(path: string): ServerAddress | null {
  try {
    const read = (name: string): string => readFileSync(join(path, name), 'utf8').trim();
    return { origin: `http://127.0.0.1:${Number(read('port'))}`, token: read('token') };
  } catch (error) {
    if (isMissing(error)) return null;
    throw error;
  }
}
