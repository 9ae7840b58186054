import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { RewindowError } from '../../shared/errors.ts';
import { openSqlite, refuseIfNotOurs } from '../db/sqlite.ts';
import { codeOf, isMissing, isOutOfSpace } from '../domain/system-error.ts';

/** Says that the folder is ours. It holds the id of the last operation, by which its own state.db is known. */
const MARKER = 'rewindow-data';
/** What systems put in a folder that users call empty. */
const LITTER = /^(?:\.DS_Store|\.directory|desktop\.ini|Thumbs\.db|lost\+found)$/;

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

export const markOf = (dataDir: string): string => readFileSync(join(dataDir, MARKER), 'utf8').trim();

export const setMark = (dataDir: string, operationId: string): void => writeIfSpace(join(dataDir, MARKER), operationId);

/** Format 1 had no marker, and a backup may be no more than state.db and the vault. */
function hasOurFiles(path: string, names: string[]): boolean {
  if (['lock', 'token', 'index.db'].every((name) => names.includes(name))) return true;
  return names.includes('state.db') && readFileSync(join(path, 'state.db')).includes('declined_pins');
}

/** Makes a data folder of a new or empty one. A folder with anyone else's files is refused before it is touched. */
export function markDataFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const names = readdirSync(path).filter((name) => !LITTER.test(name));
  if (names.includes(MARKER)) return;
  if (names.length > 0 && !hasOurFiles(path, names)) {
    throw new RewindowError(
      'bad_request',
      `${path} holds files that are not Rewindow's, so it was left as it is. Pass --data-dir with a new or empty folder.`,
    );
  }
  writeFileSync(join(path, MARKER), '', { flag: 'a', mode: 0o600 });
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
  for (const name of ['', 'state.db', 'index.db', 'lock', 'token']) refuseIfNotOurs(join(path, name));
  markDataFolder(path);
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
