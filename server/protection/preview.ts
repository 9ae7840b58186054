import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { FolderPreview } from '../../shared/api/protection.ts';
import { exclusionsOf, includeFlags, lookAt, refuseIfTooMuch, trackedThoughIgnored, untrackedIn } from './files.ts';
import { type Rules, storeAt, type Workspace } from './layout.ts';
import { createRepository, gitAt, pathsIn } from './private-git.ts';

const NAMED = 12;
const PATIENCE_MS = 120_000;

const some = (paths: string[]) => ({ paths: paths.slice(0, NAMED), count: paths.length });

/** What a first snapshot would hold and leave out. It asks git through a scratch repository, and reads no content. */
export async function previewOf(rules: Rules, workspace: Workspace): Promise<FolderPreview> {
  const scratch = mkdtempSync(join(tmpdir(), 'rewindow-preview-'));
  try {
    const job = { rules, workspace, store: storeAt(scratch, 'preview'), deadlineMs: Date.now() + PATIENCE_MS };
    createRepository(job.store, workspace.path);
    writeFileSync(join(job.store.gitDir, 'info', 'exclude'), exclusionsOf(job));
    const git = gitAt({ gitDir: job.store.gitDir, workTree: workspace.top, folder: workspace.path }, job.deadlineMs);
    const paths = new Set([...(await untrackedIn(job, git)), ...(await trackedThoughIgnored(job))]);
    refuseIfTooMuch(paths.size);
    const found = [...paths].map(lookAt(workspace));
    const taken = found.filter(({ stat, skip }) => stat && !skip);
    const sizeBytes = taken.reduce((sum, { stat }) => sum + (stat?.size ?? 0), 0);
    refuseIfTooMuch(taken.length, sizeBytes);
    const flags = ['-z', '-o', '-i', '--directory', '--exclude-standard', ...includeFlags(workspace)];
    const listed = pathsIn(await git(['ls-files', ...flags]));
    // Git also names a folder that holds nothing else.
    const ignored = listed.filter(
      (path, at) => !paths.has(path) && !(path.endsWith('/') && listed[at + 1]?.startsWith(path)),
    );
    const skipped = (reason: string) => some(found.flatMap(({ path, skip }) => (skip === reason ? path : [])));
    const leftOut = {
      ignored: some(ignored),
      sensitive: skipped('sensitive'),
      'too-large': skipped('too-large'),
      unreadable: skipped('unreadable'),
    };
    return { path: workspace.path, include: workspace.include, fileCount: taken.length, sizeBytes, leftOut };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
