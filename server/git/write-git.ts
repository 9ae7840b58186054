import { type GitRun, runGit } from './run-git.ts';

/**
 * Runs a command that writes a ref or an index, and so has a hook. Since git 2.54 a configuration can
 * name hooks, which `core.hooksPath` does not stop, and that version can only turn them off one by one.
 */
export async function writeGit(
  folder: string,
  command: ['fast-import' | 'read-tree' | 'update-ref' | 'worktree', ...string[]],
  input?: Uint8Array,
): Promise<GitRun> {
  const listed = await runGit({ folder }, ['config', '--list', '--name-only', '-z']);
  if (listed.state !== 'ok') return listed;
  const events = listed.stdout
    .toString()
    .split('\0')
    .filter((key) => /^hook\..*\.event$/s.test(key));
  const variables: Record<string, string> = { GIT_CONFIG_COUNT: String(events.length) };
  for (const [at, key] of events.entries()) {
    variables[`GIT_CONFIG_KEY_${at}`] = key.replace(/event$/, 'enabled');
    variables[`GIT_CONFIG_VALUE_${at}`] = 'false';
  }
  return runGit({ folder }, command, { input, variables });
}
