import { existsSync, rmSync, statfsSync, statSync, writeFileSync } from 'node:fs';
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
  isIgnoreFile,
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
/** Past this many, changes go undated, which matters only to a turn without a clean start or end, and modes unnoted. */
const NOTED_FILES = 500;

interface Captured {
  capture: Capture;
  state: WorkspaceState;
}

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

const namesOf = (files: Found[]): string[] => files.map(({ path }) => path);
const removedAtMs = (path: string): number => Math.floor(statSync(nearestExisting(dirname(path))).ctimeMs);

/** Brings our index up to date, and returns the files that it looked at. */
async function updateAll(
  job: CaptureJob,
  git: Git,
  { last }: WorkspaceState,
  stamps: { rulesStamp: string; indexStamp: string },
) {
  const [untracked, changed, forced] = await Promise.all([
    untrackedIn(job, git),
    git(['diff-files', '-z', '--name-only', '--relative']).then(pathsIn),
    stamps.indexStamp === last?.indexStamp ? [] : trackedThoughIgnored(job),
  ]);
  refuseIfTooMuch(untracked.length);
  const rulesChanged = stamps.rulesStamp !== last?.rulesStamp || [...untracked, ...changed].some(isIgnoreFile);
  const leaving = new Set(rulesChanged ? await nowLeftOut(job, git) : []);
  const known = new Set(forced.length > 0 ? pathsIn(await git(['ls-files', '-z'])) : []);
  const paths = [...untracked, ...changed, ...leaving, ...forced.filter((path) => !known.has(path))];
  const found = [...new Set([...paths, ...Object.keys(last?.skipped ?? {})])].map(lookAt(job.workspace));

  const indexed = new Set([...changed, ...leaving]);
  const isTaken = ({ path, stat, skip }: Found): boolean => stat !== undefined && !skip && !leaving.has(path);
  const added = found.filter(isTaken);
  const gone = found.filter((file) => !isTaken(file) && indexed.has(file.path));
  const fresh = added.filter(({ path }) => !indexed.has(path));
  const fileCount = (last?.fileCount ?? 0) + fresh.length - gone.length;
  const newBytes = added.reduce((sum, { stat }) => sum + (stat?.size ?? 0), 0);
  refuseIfTooMuch(fileCount, newBytes);
  refuseIfDiskIsFull(job, newBytes);
  await updateIndex(git, ['--force-remove'], namesOf(gone));
  await updateIndex(git, ['--add', '--remove', '--replace'], namesOf(added));
  return { found, fresh, fileCount, dropped: gone.filter(({ path, stat }) => stat && leaving.has(path)) };
}

function privateModes(earlier: Capture['modes'], found: Found[]): Capture['modes'] {
  const modes = new Map(Object.entries(earlier));
  for (const { path, stat } of found) {
    if (stat?.isFile() && !(stat.mode & 0o004) && modes.size < NOTED_FILES) modes.set(path, stat.mode & 0o777);
    else if (!stat || stat.mode & 0o004) modes.delete(path);
  }
  return Object.fromEntries(modes);
}

async function captureOnce(job: CaptureJob, state: WorkspaceState): Promise<Captured> {
  const { workspace, store, deadlineMs } = job;
  const [{ last }, { path, include }, atMs] = [state, workspace, (job.now ?? Date.now)()];
  const exclusions = exclusionsOf(job);
  const rulesStamp = String(digestOf(exclusions + include.join('\n')));
  const indexStamp = stampOf(entryAt(join(gitDirsOf(workspace.top).own, 'index')));
  if (rulesStamp !== last?.rulesStamp) writeFileSync(join(store.gitDir, 'info', 'exclude'), exclusions);
  const git = gitAt({ gitDir: store.gitDir, workTree: workspace.top, folder: path }, deadlineMs);
  const { found, fresh, dropped, fileCount } = await updateAll(job, git, state, { rulesStamp, indexStamp });

  const timeOf = (file: Found): number => Math.floor(file.stat?.ctimeMs ?? removedAtMs(join(path, file.path)));
  const differing = found.filter(({ path, skip, stat }) => !skip || last?.skipped[path]?.stamp !== stampOf(stat));
  const standing = {
    tree: await writeTree(git, workspace),
    skipped: Object.fromEntries(
      found.flatMap(({ path, stat, skip }) => (skip ? [[path, { reason: skip, stamp: stampOf(stat) }]] : [])),
    ),
    modes: privateModes(last?.modes ?? {}, found),
    rulesStamp,
  };
  const capture: Capture = {
    ...standing,
    include,
    previousTree: last?.tree,
    written: Object.fromEntries((last ? differing : []).slice(0, NOTED_FILES).map((file) => [file.path, timeOf(file)])),
    // A disk that keeps no birth times gives zero.
    arrived: namesOf(fresh.filter(({ stat }) => stat?.birthtimeMs && stat.birthtimeMs < (last?.atMs ?? 0))),
    dropped: namesOf(dropped),
  };
  return { capture, state: { path, last: { ...standing, atMs, fileCount, indexStamp } } };
}

/** A turn may remove the workspace itself. */
function captureOfNothing({ workspace: { path, include }, store }: CaptureJob, { last }: WorkspaceState): Captured {
  rmSync(join(store.gitDir, 'index'), { force: true });
  const standing = { tree: EMPTY_TREE, skipped: {}, modes: {}, rulesStamp: last?.rulesStamp ?? '' };
  const changes = { written: {}, arrived: [], dropped: [], goneAtMs: removedAtMs(path) };
  return {
    capture: { ...standing, ...changes, include, previousTree: last?.tree },
    state: { path, last: { ...standing, atMs: Date.now(), fileCount: 0, indexStamp: '' } },
  };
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
export async function capture(job: CaptureJob, state: WorkspaceState): Promise<Captured> {
  if (!existsSync(job.workspace.path)) return captureOfNothing(job, state);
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
