import { rmSync, statfsSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import ignore from 'ignore';
import { RewindowError } from '../../shared/errors.ts';
import { LIMITS } from '../../shared/limits.ts';
import { digestOf } from '../domain/ids.ts';
import { looksSensitive } from '../domain/sensitive-path.ts';
import { entryAt, nearestExisting } from '../files/obstacle.ts';
import {
  type CaptureJob,
  exclusionsOf,
  type Found,
  includeFlags,
  lookAt,
  refuseIfTooMuch,
  stampOf,
  trackedThoughIgnored,
  untrackedIn,
} from './files.ts';
import type { Capture, Workspace, WorkspaceState } from './layout.ts';
import { createRepository, type Git, gitAt, pathsIn } from './private-git.ts';
import { gitDirsOf } from './workspaces.ts';

const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';
/** A first capture that runs out of time keeps the batches that it has finished. */
const BATCH_FILES = 5000;
/** Past this many, changes go undated. That matters only to a turn without a clean start or end. */
const DATED_FILES = 500;

function refuseIfDiskIsFull({ store }: CaptureJob, newBytes: number): void {
  const { bavail, bsize } = statfsSync(store.folder);
  if (bavail * bsize >= newBytes + LIMITS.spareDiskBytes) return;
  const spare = LIMITS.spareDiskBytes / 2 ** 20;
  throw new RewindowError(
    'no_space',
    `Recording it would leave less than ${spare} MiB free on the data folder's disk.`,
  );
}

async function updateIndex(git: Git, flags: string[], paths: string[]): Promise<void> {
  for (let start = 0; start < paths.length; start += BATCH_FILES) {
    const input = paths.slice(start, start + BATCH_FILES).join('\0');
    await git(['update-index', '-z', ...flags, '--stdin'], { input: `${input}\0` });
  }
}

/** Git has no tree for a folder without files. */
async function writeTree(git: Git, { path, top }: Workspace): Promise<string> {
  if (path === top) return (await git(['write-tree'])).trim();
  const prefix = `--prefix=${relative(top, path).replaceAll(sep, '/')}/`;
  const isEmpty = (await git(['write-tree'])).trim() === EMPTY_TREE;
  return isEmpty ? EMPTY_TREE : (await git(['write-tree', prefix])).trim();
}

async function captureOnce(job: CaptureJob, { last, leaving = [] }: WorkspaceState) {
  const { workspace, store, deadlineMs } = job;
  const atMs = (job.now ?? Date.now)();
  const exclusions = exclusionsOf(job);
  const rulesStamp = String(digestOf(exclusions + workspace.include.join('\n')));
  const indexStamp = stampOf(entryAt(join(gitDirsOf(workspace.top).own, 'index')));
  if (rulesStamp !== last?.rulesStamp) writeFileSync(join(store.gitDir, 'info', 'exclude'), exclusions);

  const git = gitAt({ gitDir: store.gitDir, workTree: workspace.top, folder: workspace.path }, deadlineMs);
  await updateIndex(git, ['--force-remove'], leaving);
  const [untracked, changed, forced] = await Promise.all([
    untrackedIn(job, git),
    git(['diff-files', '-z', '--name-only', '--relative']).then(pathsIn),
    indexStamp === last?.indexStamp ? [] : trackedThoughIgnored(job),
  ]);
  refuseIfTooMuch(untracked.length);
  const known = new Set(forced.length > 0 ? pathsIn(await git(['ls-files', '-z'])) : []);
  const [unknown, newlyForced] = [new Set(untracked), new Set(forced.filter((path) => !known.has(path)))];
  const paths = new Set([...untracked, ...changed, ...newlyForced, ...Object.keys(last?.skipped ?? {})]);
  const found = [...paths].map(lookAt(workspace));
  const isTaken = ({ stat, skip }: Found): boolean => stat !== undefined && !skip;
  const [added, indexed] = [found.filter(isTaken), new Set(changed)];
  const gone = found.filter((file) => !isTaken(file) && indexed.has(file.path));
  const fresh = added.filter(({ path }) => !indexed.has(path));
  const fileCount = (last?.fileCount ?? 0) - leaving.length + fresh.length - gone.length;
  const newBytes = added.reduce((sum, { stat }) => sum + (stat?.size ?? 0), 0);
  refuseIfTooMuch(fileCount, newBytes);
  refuseIfDiskIsFull(job, newBytes);

  const namesOf = (files: Found[]): string[] => files.map(({ path }) => path);
  await updateIndex(git, ['--force-remove'], namesOf(gone));
  await updateIndex(git, ['--add', '--remove', '--replace'], namesOf(added));
  const tree = await writeTree(git, workspace);

  const rulesChanged =
    last && (rulesStamp !== last.rulesStamp || [...paths].some((path) => /(?:^|\/)\.gitignore$/.test(path)));
  // Taking back a turn must not delete a file that was there all along, and only ignored.
  const wasHidden = ({ path, stat }: Found): boolean =>
    (unknown.has(path) ? Boolean(rulesChanged) : newlyForced.has(path)) &&
    (stat?.birthtimeMs ?? 0) < (last?.atMs ?? 0) &&
    !last?.skipped[path];
  const timeOf = ({ path, stat }: Found): number =>
    Math.floor(stat?.ctimeMs ?? statSync(nearestExisting(dirname(join(workspace.path, path)))).ctimeMs);
  const skipped = Object.fromEntries(
    found.flatMap(({ path, stat, skip }) => (skip ? [[path, { reason: skip, stamp: stampOf(stat) }]] : [])),
  );
  const differing = found.filter(({ path, skip, stat }) => !skip || last?.skipped[path]?.stamp !== stampOf(stat));
  const capture: Capture = {
    tree,
    written: Object.fromEntries((last ? differing : []).slice(0, DATED_FILES).map((file) => [file.path, timeOf(file)])),
    skipped,
    reclassified: [...leaving, ...namesOf(found.filter((file) => !indexed.has(file.path) && wasHidden(file)))],
  };
  const state: WorkspaceState = {
    path: workspace.path,
    last: { tree, skipped, atMs, fileCount, rulesStamp, indexStamp },
    leaving: rulesChanged ? await nowLeftOut(job, git) : [],
  };
  return { capture, state };
}

/** Files in our index that the rules no longer let in. */
async function nowLeftOut(job: CaptureJob, git: Git): Promise<string[]> {
  const { workspace } = job;
  const forced = new Set(await trackedThoughIgnored(job));
  const ignored = pathsIn(await git(['ls-files', '-z', '-c', '-i', '--exclude-standard', ...includeFlags(workspace)]));
  const included = ignore().add(workspace.include);
  const secrets = pathsIn(await git(['ls-files', '-z'])).filter(
    (path) => looksSensitive(path) && !included.ignores(path),
  );
  return [...new Set([...ignored.filter((path) => !forced.has(path)), ...secrets])];
}

/** Records the workspace as it is now. The caller holds the store's lock, and saves the state. */
export async function capture(
  job: CaptureJob,
  state: WorkspaceState,
): Promise<{ capture: Capture; state: WorkspaceState }> {
  createRepository(job.store, job.workspace.path);
  try {
    return await captureOnce(job, state);
  } catch (error) {
    if (!(error instanceof RewindowError) || error.code !== 'unavailable' || Date.now() >= job.deadlineMs) throw error;
    // A file changed while it was being read, or a kill has damaged the index, which is only a cache.
    if (!/index|invalid object/.test(error.message) || /unable to (?:index|write)/i.test(error.message))
      return captureOnce(job, state);
    rmSync(join(job.store.gitDir, 'index'), { force: true });
    return captureOnce(job, { path: state.path });
  }
}
