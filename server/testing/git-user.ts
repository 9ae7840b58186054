import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { environmentOf } from './environment.ts';

const SETTINGS = [
  'user.name=Test',
  'user.email=test@example.invalid',
  'init.defaultBranch=main',
  'core.eol=lf',
  'core.longpaths=true',
  // It would go on in the background, in a folder that is being compared or removed.
  'maintenance.auto=false',
];

/** Runs git as a user would, without this machine's configuration. */
export function git(folder: string, args: string[], input?: Uint8Array, atMs?: number): string {
  const env = {
    ...environmentOf(folder),
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_COMMITTER_DATE: atMs === undefined ? undefined : new Date(atMs).toISOString(),
    GIT_CEILING_DIRECTORIES: dirname(folder),
  };
  const settings = SETTINGS.flatMap((setting) => ['-c', setting]);
  return execFileSync('git', [...settings, ...args], { cwd: folder, env, input, stdio: 'pipe' }).toString();
}

export function commitEverything(folder: string): void {
  git(folder, ['init']);
  git(folder, ['add', '.']);
  git(folder, ['commit', '--allow-empty', '-m', 'Start']);
}

export function putFile(folder: string, path: string, bytes: string | Uint8Array, mode = 0o644): void {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), bytes, { mode });
}
