import { homedir } from 'node:os';
import { join } from 'node:path';
import { runGit } from './run-git.ts';

export async function usersIgnoresFile(): Promise<string> {
  const configHome = process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
  let file = join(configHome, 'git', 'ignore');
  for (const config of [join(configHome, 'git', 'config'), join(homedir(), '.gitconfig')]) {
    const asked = await runGit(
      null,
      ['config', '--file', config, '--includes', '--type=path', '--get', 'core.excludesFile'],
      {
        variables: { HOME: homedir() },
      },
    );
    if (asked.state === 'ok') file = asked.stdout.toString().trim();
  }
  return file;
}

/** Git runs without the user's configuration. These variables give it back the one part that says what they ignore. */
export async function usersIgnores(): Promise<Record<string, string>> {
  return { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'core.excludesFile', GIT_CONFIG_VALUE_0: await usersIgnoresFile() };
}
