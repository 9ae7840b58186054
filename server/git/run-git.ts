import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { devNull } from 'node:os';
import { dirname } from 'node:path';
import { LIMITS } from '../../shared/limits.ts';
import { causeOf, codeOf } from '../domain/system-error.ts';

/**
 * Plumbing that never passes a work tree's files through a filter, which no option could turn off. The exceptions,
 * `diff-files` and `update-index`, are for our own repositories, which define none.
 * Those that write in a user's repository go through `writeGit`.
 */
export type PlumbingCommand =
  | 'cat-file'
  | 'check-ignore'
  | 'check-ref-format'
  | 'config'
  | 'diff-files'
  | 'fast-import'
  | 'for-each-ref'
  | 'ls-files'
  | 'pack-objects'
  | 'read-tree'
  | 'rev-list'
  | 'rev-parse'
  | 'symbolic-ref'
  | 'update-index'
  | 'update-ref'
  | 'version'
  | 'worktree'
  | 'write-tree';

/** A git directory, any folder inside a work tree, or a folder that is to be seen through another git directory. */
export type GitPlace = { gitDir: string } | { folder: string } | { gitDir: string; workTree: string; folder: string };

export interface GitOptions {
  input?: string | Uint8Array;
  /** The caller's own `GIT_` variables and the user's configuration are not passed on. */
  variables?: Record<string, string>;
  timeoutMs?: number;
}

export type GitRun =
  | { state: 'ok'; stdout: Buffer }
  | { state: 'git-missing'; detail: string }
  | { state: 'failed'; exitCode: number | null; detail: string };

export const GIT_MISSING_DETAIL = 'Git is not installed, or is not on the PATH.';
export const GIT_TIMEOUT_MS = 60_000;
const STDERR_CHARS = 2000;

const SETTINGS = [
  `core.hooksPath=${devNull}`,
  'core.fsmonitor=',
  'core.alternateRefsCommand=',
  'log.showSignature=false',
  'commit.gpgSign=false',
  // Git for Windows otherwise stops at 260 characters, which an agent's snapshot folder comes close to.
  'core.longpaths=true',
  'gc.auto=0',
  'maintenance.auto=false',
  // The ownership check guards against programs in a foreign config, and none of those can run here.
  'safe.directory=*',
];

const VARIABLES = {
  GIT_CONFIG_NOSYSTEM: '1',
  // Git for Windows understands this spelling too.
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_ATTR_NOSYSTEM: '1',
  GIT_NO_LAZY_FETCH: '1',
  // Versions that predate the line above still find no transport to fetch with.
  GIT_ALLOW_PROTOCOL: 'none',
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_TERMINAL_PROMPT: '0',
  LC_ALL: 'C',
};

function placeArguments(place: GitPlace | null): string[] {
  if (place === null) return [];
  if ('workTree' in place) return ['-C', place.folder, `--git-dir=${place.gitDir}`, `--work-tree=${place.workTree}`];
  if ('folder' in place) return ['-C', place.folder];
  // Git refuses a repository whose own work tree is gone, so name a folder that exists.
  return [`--git-dir=${place.gitDir}`, `--work-tree=${place.gitDir}`];
}

/** Starts git so that no configuration can make it run another program. */
export function spawnGit(
  place: GitPlace | null,
  command: PlumbingCommand,
  commandArguments: string[],
  variables: Record<string, string> = {},
): { child: ChildProcessWithoutNullStreams; stderr(): string } {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(GIT_|HOME$|XDG_CONFIG_HOME$)/i.test(name));
  const child = spawn(
    'git',
    [
      '--no-pager',
      ...SETTINGS.flatMap((setting) => ['-c', setting]),
      ...placeArguments(place),
      command,
      ...commandArguments,
    ],
    {
      // Windows looks for the program in the working folder first, so that must not be a user's project.
      cwd: dirname(process.execPath),
      env: { ...Object.fromEntries(inherited), ...variables, ...VARIABLES },
      windowsHide: true,
    },
  );
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-STDERR_CHARS);
  });
  // An early exit breaks the pipe; the exit itself is what gets reported.
  child.stdin.on('error', () => {});
  return { child, stderr: () => stderr.trim() };
}

/** Runs one plumbing command to its end. Paths must be absolute. Never throws. */
export function runGit(
  place: GitPlace | null,
  [command, ...commandArguments]: [PlumbingCommand, ...string[]],
  { input = '', variables, timeoutMs = GIT_TIMEOUT_MS }: GitOptions = {},
): Promise<GitRun> {
  return new Promise<GitRun>((resolve) => {
    const { child, stderr } = spawnGit(place, command, commandArguments, variables);
    const chunks: Buffer[] = [];
    let sizeBytes = 0;
    let failure: GitRun | undefined;
    const stop = (detail: string) => {
      failure ??= { state: 'failed', exitCode: null, detail };
      child.kill();
    };
    const timer = setTimeout(stop, timeoutMs, `git ${command} did not finish in time.`);
    child.stdout.on('data', (chunk: Buffer) => {
      sizeBytes += chunk.length;
      if (sizeBytes > LIMITS.contentBytes) stop(`git ${command} printed more than can be held.`);
      else chunks.push(chunk);
    });
    child.on('error', (error) => {
      if (codeOf(error) === 'ENOENT') failure = { state: 'git-missing', detail: GIT_MISSING_DETAIL };
      else stop(causeOf(error));
    });
    child.on('close', (exitCode) => {
      clearTimeout(timer);
      if (failure) resolve(failure);
      else if (exitCode === 0) resolve({ state: 'ok', stdout: Buffer.concat(chunks) });
      else resolve({ state: 'failed', exitCode, detail: stderr() || `git ${command} ended with ${exitCode}.` });
    });
    child.stdin.end(input);
  }).catch((error: unknown): GitRun => ({ state: 'failed', exitCode: null, detail: causeOf(error) }));
}

let lastProbe: { path: string | undefined; installed: boolean; atMs: number } | undefined;

/** Cheap enough to ask on every listing: git is started at most once a minute. */
export async function isGitInstalled(): Promise<boolean> {
  const path = process.env.PATH;
  if (!lastProbe || lastProbe.path !== path || Date.now() - lastProbe.atMs > 60_000) {
    lastProbe = { path, installed: (await runGit(null, ['version'])).state === 'ok', atMs: Date.now() };
  }
  return lastProbe.installed;
}
