import { accessSync, constants, existsSync, readFileSync, type Stats } from 'node:fs';
import { join, posix, relative, sep } from 'node:path';
import ignore from 'ignore';
import { RewindowError } from '../../shared/errors.ts';
import { LIMITS } from '../../shared/limits.ts';
import { looksSensitive } from '../domain/sensitive-path.ts';
import { entryAt, isInside } from '../files/obstacle.ts';
import { runGit } from '../git/run-git.ts';
import type { Rules, SkipReason, Workspace, WorkspaceStore } from './layout.ts';
import { type Git, gitAt, pathsIn } from './private-git.ts';
import { gitDirsOf, mainCheckoutOf } from './workspaces.ts';

// Which files of a workspace are recorded.

export interface CaptureJob {
  rules: Rules;
  workspace: Workspace;
  store: WorkspaceStore;
  deadlineMs: number;
  now?(): number;
}

const textOf = (file: string | undefined): string => (file && existsSync(file) ? readFileSync(file, 'utf8') : '');
export const stampOf = (stat: Stats | undefined): string => `${stat?.size}:${stat?.mtimeMs}`;
const tooMuch = (message: string) =>
  new RewindowError('too_large', `${message} Add what need not be kept to .gitignore.`);

export const isIgnoreFile = (path: string): boolean => /(?:^|\/)\.gitignore$/.test(path);

export const includeFlags = ({ include }: Workspace): string[] => include.map((pattern) => `--exclude=!${pattern}`);

/** Git reads the workspace's `.gitignore` files itself. These are the other rules. */
export function exclusionsOf({ rules, workspace: { top } }: CaptureJob): string {
  const foreign = rules.foreign
    .filter((folder) => isInside(top, folder))
    .map(
      (folder) =>
        `/${relative(top, folder)
          .replaceAll(sep, '/')
          .replace(/[\\*?[ ]/g, '\\$&')}/`,
    );
  return [textOf(rules.ignoresFile), textOf(join(gitDirsOf(top).common, 'info', 'exclude')), ...foreign].join('\n');
}

/** By the rules as they are now. Undefined where git cannot tell, as for a path through a link. */
export async function ignoredAmong(
  gitDir: string,
  { path, top, include }: Omit<Workspace, 'sinceMs'>,
  names: string[],
): Promise<Set<string> | undefined> {
  if (names.length === 0) return new Set();
  const input = names.map((name) => `./${name}\0`).join('');
  const run = await runGit({ gitDir, workTree: top, folder: path }, ['check-ignore', '--no-index', '-z', '--stdin'], {
    input,
  });
  if (run.state !== 'ok') return run.state === 'failed' && run.exitCode === 1 ? new Set() : undefined;
  const included = ignore().add(include);
  return new Set(
    pathsIn(run.stdout.toString())
      .map((name) => name.slice(2))
      .filter((name) => !included.ignores(name)),
  );
}

/** Git lists a nested repository as one folder, so its files are asked for separately. */
export async function untrackedIn(job: CaptureJob, git: Git, variables?: Record<string, string>): Promise<string[]> {
  const { workspace, store, deadlineMs } = job;
  const listed = pathsIn(
    await git(['ls-files', '-z', '-o', '--exclude-standard', ...includeFlags(workspace)], { variables }),
  );
  const paths = listed.filter((path) => !path.endsWith('/'));
  for (const nested of listed.filter((path) => path.endsWith('/'))) {
    const folder = join(workspace.path, nested);
    if (mainCheckoutOf(folder)) continue;
    const inner = { ...job, workspace: { ...workspace, path: folder } };
    const innerGit = gitAt({ gitDir: store.gitDir, workTree: folder, folder }, deadlineMs);
    const unindexed = { GIT_INDEX_FILE: join(store.gitDir, 'no-index') };
    const inside = (await untrackedIn(inner, innerGit, unindexed)).map((path) => nested + path);
    const ignored = await ignoredAmong(store.gitDir, workspace, inside);
    for (const path of inside) if (!ignored?.has(path)) paths.push(path);
  }
  return paths;
}

/** The project's own git tracks these although they are ignored, so they are part of it. */
export async function trackedThoughIgnored({ workspace, deadlineMs }: CaptureJob): Promise<string[]> {
  if (!existsSync(join(workspace.top, '.git'))) return [];
  const projectGit = gitAt({ folder: workspace.path }, deadlineMs);
  return pathsIn(await projectGit(['ls-files', '-z', '-c', '-i', '--exclude-standard']).catch(() => ''));
}

export interface Found {
  path: string;
  stat?: Stats;
  skip?: SkipReason;
}

export function lookAt({ path: folder, include }: Workspace): (path: string) => Found {
  const included = ignore().add(include);
  const folders = new Map([['.', true]]);
  /** What lies behind a link is not at that path. */
  function isFolder(path: string): boolean {
    if (!folders.has(path))
      folders.set(path, isFolder(posix.dirname(path)) && Boolean(entryAt(join(folder, path))?.isDirectory()));
    return folders.get(path) === true;
  }
  return (path) => {
    const file = join(folder, path);
    try {
      const stat = isFolder(posix.dirname(path)) ? entryAt(file) : undefined;
      // Such a name is not UTF-8.
      if (!stat) return path.includes('\uFFFD') ? { path, skip: 'unreadable' } : { path };
      if (!stat.isFile()) return stat.isSymbolicLink() ? { path, stat } : { path };
      if (looksSensitive(path) && !included.ignores(path)) return { path, stat, skip: 'sensitive' };
      if (stat.size > LIMITS.snapshotFileBytes) return { path, stat, skip: 'too-large' };
      accessSync(file, constants.R_OK);
      return { path, stat };
    } catch {
      return { path, skip: 'unreadable' };
    }
  };
}

export function refuseIfTooMuch(fileCount: number, newBytes = 0): void {
  if (fileCount > LIMITS.snapshotFiles)
    throw tooMuch(`It has more than ${LIMITS.snapshotFiles.toLocaleString('en')} files.`);
  if (newBytes > LIMITS.snapshotBytes) throw tooMuch(`More than ${LIMITS.snapshotBytes / 2 ** 30} GiB of it is new.`);
}
