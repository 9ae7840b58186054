import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { lock } from 'proper-lockfile';
import { RewindowError } from '../../shared/errors.ts';
import { type GitOptions, type GitPlace, type PlumbingCommand, runGit } from '../git/run-git.ts';
import type { WorkspaceStore } from './layout.ts';

/** A holder renews its lock twice in this time, so an older one is that of a process that was killed. */
const STALE_MS = 3000;

const RAW_BYTES = '* -text -eol -filter -ident -working-tree-encoding\n';

export type Git = (words: [PlumbingCommand, ...string[]], options?: GitOptions) => Promise<string>;

/** Runs git, and throws if that fails or outlasts the deadline. */
export function gitAt(place: GitPlace, deadlineMs: number): Git {
  return async (words, options) => {
    const run = await runGit(place, words, { ...options, timeoutMs: Math.max(1, deadlineMs - Date.now()) });
    if (run.state !== 'ok') throw new RewindowError('unavailable', run.detail);
    return run.stdout.toString();
  };
}

export const pathsIn = (output: string): string[] => output.split('\0').filter(Boolean);

/** Where it does, one file under two spellings must not be recorded as two. */
function ignoresCase(folder: string): boolean {
  const name = basename(folder);
  const other = name === name.toUpperCase() ? name.toLowerCase() : name.toUpperCase();
  if (other === name) return process.platform !== 'linux';
  return statSync(join(dirname(folder), other), { throwIfNoEntry: false })?.ino === statSync(folder).ino;
}

/** Written by hand, since `git init` would judge our disk and not the workspace's. */
export function createRepository({ gitDir }: WorkspaceStore, workspace: string): void {
  if (existsSync(join(gitDir, 'HEAD'))) return;
  for (const name of ['objects', 'refs', 'info']) mkdirSync(join(gitDir, name), { recursive: true });
  const settings = {
    ignoreCase: ignoresCase(workspace),
    fileMode: process.platform !== 'win32',
    longPaths: true,
    // Nothing is ever checked out of it, so no name is a danger.
    protectNTFS: false,
    protectHFS: false,
    fsync: 'loose-object',
    fsyncMethod: 'batch',
  };
  const lines = Object.entries(settings).map(([key, value]) => `\t${key} = ${value}\n`);
  writeFileSync(join(gitDir, 'config'), `[core]\n${lines.join('')}`);
  writeFileSync(join(gitDir, 'info', 'attributes'), RAW_BYTES);
  writeFileSync(join(gitDir, 'HEAD'), 'ref: refs/heads/none\n');
}

/** One writer at a time, across processes. */
export async function withLock<Value>(
  store: WorkspaceStore,
  deadlineMs: number,
  work: () => Promise<Value>,
): Promise<Value> {
  mkdirSync(store.folder, { recursive: true, mode: 0o700 });
  const retries = { forever: true, minTimeout: 25, maxTimeout: 25, maxRetryTime: Math.max(1, deadlineMs - Date.now()) };
  const options = { stale: STALE_MS, lockfilePath: join(store.folder, 'lock'), retries, onCompromised: () => {} };
  const release = await lock(store.folder, options);
  try {
    rmSync(join(store.gitDir, 'index.lock'), { force: true });
    return await work();
  } finally {
    await release().catch(() => {});
  }
}
