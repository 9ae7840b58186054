import { createHash } from 'node:crypto';
import { lstatSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder that lasts as long as the current test. */
export function tempFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'rewindow-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** Hash and mode of every file below `root`, by relative path. SQLite's side files are left out. */
export function snapshotFolder(root: string): Record<string, string> {
  const files: Record<string, string> = {};
  for (const entry of readdirSync(root, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    const stat = lstatSync(path);
    if (stat.isDirectory() || path.endsWith('-shm') || (path.endsWith('-wal') && stat.size === 0)) continue;
    files[relative(root, path)] = stat.isSymbolicLink()
      ? `link to ${readlinkSync(path)}`
      : `${createHash('sha256').update(readFileSync(path)).digest('hex')} ${stat.mode.toString(8)}`;
  }
  return files;
}
