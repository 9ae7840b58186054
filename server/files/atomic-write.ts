import {
  chmodSync,
  chownSync,
  closeSync,
  fsyncSync,
  openSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { digestOf } from '../domain/ids.ts';
import { entryAt } from './obstacle.ts';

// write-file-atomic will not do for users' files: it follows links, fails on long names, and after a crash leaves a
// temporary file that nobody can find again.

const temporaryOf = (path: string): string => join(dirname(path), `.rewindow-${digestOf(path).toString(36)}.tmp`);

export function removeTemporaryOf(path: string): void {
  if (entryAt(temporaryOf(path))) rmSync(temporaryOf(path));
}

/** Makes a file's bytes, or a folder's names, survive a power cut. */
export function flush(path: string): void {
  try {
    const handle = openSync(path, process.platform === 'win32' ? 'r+' : 'r');
    try {
      fsyncSync(handle);
    } finally {
      closeSync(handle);
    }
  } catch (error) {
    // Windows and some network file systems cannot flush a folder, nor Windows a read-only file.
    if (process.platform !== 'win32' && entryAt(path)?.isFile()) throw error;
  }
}

/** `fill` makes the new entry under another name; the old one stays whole until the new one is. */
export function replaceAtomically(path: string, fill: (temporary: string) => void): void {
  removeTemporaryOf(path);
  try {
    fill(temporaryOf(path));
    renameSync(temporaryOf(path), path);
  } finally {
    removeTemporaryOf(path);
  }
}

/** A null mode is the system's default for a new file. */
export function writeAtomically(path: string, bytes: Uint8Array, file: { mode: number | null; mtimeMs?: number }) {
  const owner = entryAt(path) ?? entryAt(dirname(path));
  replaceAtomically(path, (temporary) => {
    writeFileSync(temporary, bytes, { flag: 'wx', mode: file.mode === null ? 0o666 : 0o600, flush: true });
    if (owner && process.getuid?.() === 0) chownSync(temporary, owner.uid, owner.gid);
    if (file.mode !== null) chmodSync(temporary, file.mode);
    if (file.mtimeMs !== undefined) setModified(temporary, file.mtimeMs);
  });
}

export function setModified(path: string, mtimeMs: number): void {
  // Half a microsecond keeps the seconds from rounding down into the millisecond before.
  const seconds = mtimeMs / 1000 + 5e-7;
  utimesSync(path, seconds, seconds);
}
