import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  symlinkSync,
  unlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { RewindowError } from '../../shared/errors.ts';
import { codeOf } from '../domain/system-error.ts';
import { flush, patiently, removeTemporaryOf, replaceAtomically, setModified } from './atomic-write.ts';
import { entryAt } from './obstacle.ts';

function isSameEntry(a: string, b: string): boolean {
  const [first, second] = [lstatSync(a), lstatSync(b)];
  if (first.isSymbolicLink() && second.isSymbolicLink()) return readlinkSync(a) === readlinkSync(b);
  return first.isFile() && second.isFile() && first.size === second.size && readFileSync(a).equals(readFileSync(b));
}

/** The first path below `to` that already holds something else than its counterpart below `from`. */
export function firstClash(from: string, to: string): string | undefined {
  const target = entryAt(to);
  if (!target) return undefined;
  if (!target.isDirectory() || !lstatSync(from).isDirectory()) return isSameEntry(from, to) ? undefined : to;
  return readdirSync(from)
    .map((name) => firstClash(join(from, name), join(to, name)))
    .find(Boolean);
}

/** One file or link, with its mode and time. */
export function copyEntry(from: string, to: string): void {
  const source = lstatSync(from);
  if (!source.isFile() && !source.isSymbolicLink()) {
    throw new RewindowError('unsupported', `${from} is not a file, so it cannot be copied to another disk.`);
  }
  replaceAtomically(to, (temporary) => {
    if (source.isSymbolicLink()) return symlinkSync(readlinkSync(from), temporary);
    copyFileSync(from, temporary, constants.COPYFILE_FICLONE);
    flush(temporary);
    setModified(temporary, source.mtimeMs);
  });
}

function renamed(from: string, to: string): boolean {
  try {
    patiently(() => renameSync(from, to));
    return true;
  } catch (error) {
    if (codeOf(error) === 'EXDEV') return false;
    throw error;
  }
}

/**
 * Renames where it can, and else copies and removes file by file. It merges into a folder that exists and overwrites
 * nothing, so from wherever it stops it can be run again, in either direction.
 */
export function moveTree(from: string, to: string): void {
  const source = lstatSync(from);
  const target = entryAt(to);
  if (!target && renamed(from, to)) return;
  if (source.isDirectory() && (!target || target.isDirectory())) {
    if (!target) mkdirSync(to, { mode: source.mode | 0o700 });
    // A copy that was cut short on its way here is not data.
    if (target) for (const name of readdirSync(to)) removeTemporaryOf(join(from, name));
    for (const name of readdirSync(from)) moveTree(join(from, name), join(to, name));
    if (!target) {
      chmodSync(to, source.mode);
      setModified(to, source.mtimeMs);
    }
    rmdirSync(from);
    return;
  }
  if (target && !isSameEntry(from, to)) throw new RewindowError('conflict', `${to} now holds something else.`);
  if (!target) {
    copyEntry(from, to);
    flush(dirname(to));
    if (lstatSync(from).mtimeMs !== source.mtimeMs) {
      unlinkSync(to);
      throw new RewindowError('conflict', `${from} was written to while it was being moved.`);
    }
  }
  unlinkSync(from);
}
