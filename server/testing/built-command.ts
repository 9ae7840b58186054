import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { packageFile } from '../package-files.ts';
import { environmentOf } from './environment.ts';

/** Runs the built `rewindow`. Its environment names `home`, so that not even a default leads to the real one. */
export function launch(
  home: string,
  args: string[],
  variables: Record<string, string> = {},
  under: string[] = [],
  cwd?: string,
) {
  const [program = '', ...words] = [...under, process.execPath, packageFile('dist/server/cli/main.js'), ...args];
  const child = spawn(program, words, {
    cwd,
    env: { ...environmentOf(home), ...variables },
  });
  // Windows removes no folder that the process still has open.
  onTestFinished(async () => {
    if (child.kill('SIGKILL')) await once(child, 'exit');
  });
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      printed[name] += text;
    });
  }
  const ended = once(child, 'close').then(([code]) => ({ code, ...printed }));

  /** The address that it prints, with the token. */
  async function link() {
    for (;;) {
      const address = /http:\S+(?=\n)/.exec(printed.stdout)?.[0];
      if (address) return new URL(address);
      const event = await Promise.race([once(child.stdout, 'data'), ended]);
      if ('code' in event && !printed.stdout) throw new Error(`It ended without an address: ${printed.stderr}`);
    }
  }

  return { child, ended, link };
}
