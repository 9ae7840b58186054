import { join } from 'node:path';
import { readText } from './disk.ts';

/** By the repository's own setting, else that of the home folder. Undefined where neither says. */
export function autocrlfOf(gitDir: string, home: string): boolean | undefined {
  for (const file of [join(gitDir, 'config'), join(home, '.gitconfig'), join(home, '.config', 'git', 'config')]) {
    const read = readText(file);
    const value =
      read.state === 'ok' ? [...read.value.matchAll(/^[ \t]*autocrlf[ \t]*=[ \t]*"?(\w+)/gim)].at(-1) : undefined;
    if (value) return !/^(?:false|no|off|0)$/i.test(value[1] ?? '');
  }
  return undefined;
}
