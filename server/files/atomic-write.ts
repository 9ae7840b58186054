import {
  chmodSync,
  chownSync,
  closeSync,
  fsyncSync,
  linkSync,
  lutimesSync,
  openSync,
  renameSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { digestOf } from '../domain/ids.ts';
import { codeOf } from '../domain/system-error.ts';
import { entryAt } from './obstacle.ts';

// write-file-atomic will not do for users' files: it follows links, fails on long names, and after a crash leaves a
// temporary file that nobody can find again.

const temporaryOf = (path: string): string => join(dirname(path), `.rewindow-${digestOf(path).toString(36)}.tmp`);

const asideOf = (path: string): string => `${temporaryOf(path)}.old`;

const RETRY_MS = 2000;
const RETRY_PAUSE_MS = 50;

/** On Windows a virus scanner or an indexer holds a file for a moment after each change. */
export function patiently(change: () => void, retryMs = process.platform === 'win32' ? RETRY_MS : 0): void {
  try {
    change();
  } catch (error) {
    if (retryMs <= 0 || !['EPERM', 'EBUSY', 'EACCES'].includes(codeOf(error) ?? '')) throw error;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_PAUSE_MS);
    patiently(change, retryMs - RETRY_PAUSE_MS);
  }
}

function removeIfThere(path: string): void {
  if (entryAt(path)) patiently(() => unlinkSync(path));
}

export function removeTemporaryOf(path: string): void {
  for (const leftover of [temporaryOf(path), asideOf(path)]) removeIfThere(leftover);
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
  removeIfThere(temporaryOf(path));
  try {
    fill(temporaryOf(path));
    patiently(() => renameSync(temporaryOf(path), path));
  } finally {
    removeIfThere(temporaryOf(path));
  }
}

interface Attributes {
  /** Null is the system's default for a new file. */
  mode: number | null;
  mtimeMs?: number;
}

export function writeAtomically(path: string, bytes: Uint8Array, file: Attributes): void {
  const owner = entryAt(path) ?? entryAt(dirname(path));
  replaceAtomically(path, (temporary) => {
    writeFileSync(temporary, bytes, { flag: 'wx', mode: file.mode === null ? 0o666 : 0o600, flush: true });
    if (owner && process.getuid?.() === 0) chownSync(temporary, owner.uid, owner.gid);
    if (file.mode !== null) chmodSync(temporary, file.mode);
    if (file.mtimeMs !== undefined) setModified(temporary, file.mtimeMs);
  });
}

/**
 * Keeps what belongs to the file rather than to its name: group, access lists and extended attributes. Node can copy
 * none of them, so a new file stands in while the old one is rewritten aside, and the name never shows half of either.
 */
export function writeInPlace(path: string, bytes: Uint8Array, file: Attributes): void {
  const [old, aside] = [entryAt(path), asideOf(path)];
  const attempt = (work: () => void): boolean => {
    try {
      work();
      return true;
    } catch {
      // A disk without hard links, another user's file, or a program that is running: the new file then stays.
      return false;
    }
  };
  removeIfThere(aside);
  const isSetAside = old?.isFile() && attempt(() => linkSync(path, aside));
  try {
    writeAtomically(path, bytes, file);
    if (!old || !isSetAside) return;
    attempt(() => {
      if (!(old.mode & 0o200)) chmodSync(aside, old.mode | 0o200);
      writeFileSync(aside, bytes, { flush: true });
      if (entryAt(aside)?.mode !== entryAt(path)?.mode) chmodSync(aside, file.mode ?? old.mode);
      if (file.mtimeMs !== undefined) setModified(aside, file.mtimeMs);
      renameSync(aside, path);
    });
  } finally {
    removeIfThere(aside);
  }
}

export function writeLink(path: string, target: Uint8Array, { mtimeMs }: Attributes): void {
  replaceAtomically(path, (temporary) => {
    symlinkSync(Buffer.from(target), temporary);
    if (mtimeMs !== undefined) setModified(temporary, mtimeMs);
  });
}

export function setModified(path: string, mtimeMs: number): void {
  // Half a microsecond keeps the seconds from rounding down into the millisecond before.
  const seconds = mtimeMs / 1000 + 5e-7;
  lutimesSync(path, seconds, seconds);
}
