import { createHash } from 'node:crypto';
import { cpSync, lstatSync, mkdtempSync, readFileSync, readlinkSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { onTestFinished } from 'vitest';
import { entriesBelow } from '../files/rivals.ts';

/** A folder that lasts as long as the current test. Its path has no link and no short name, as git would spell it. */
export function tempFolder(): string {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'rewindow-test-')));
  // Windows lets go of files a moment after their process has ended.
  onTestFinished(() => rm(folder, { recursive: true, force: true, maxRetries: 10 }));
  return folder;
}

/** Without a filter, Node 22 and 24 on Windows fail on a path that is not ASCII. */
export function copyFolder(from: string, to: string, { preserveTimestamps = false } = {}): void {
  cpSync(from, to, { recursive: true, preserveTimestamps, filter: () => true });
}

/** Hash and mode of every file below `root`, by relative path. SQLite's side files are left out. */
export function snapshotFolder(root: string): Record<string, string> {
  const files: Record<string, string> = {};
  for (const { path } of entriesBelow(root)) {
    const stat = lstatSync(path);
    if (stat.isDirectory() || path.endsWith('-shm') || (path.endsWith('-wal') && stat.size === 0)) continue;
    files[relative(root, path)] = stat.isSymbolicLink()
      ? `link to ${readlinkSync(path)}`
      : `${createHash('sha256').update(readFileSync(path)).digest('hex')} ${stat.mode.toString(8)}`;
  }
  return files;
}
