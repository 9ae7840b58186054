import { type ParseEntry, parse } from 'shell-quote';
import { relativeInside, resolveRecorded } from '../../domain/recorded-path.ts';
import type { Call } from './rows.ts';

const READS =
  /^(?:cat|diff|echo|file|find|grep|head|less|ls|printf|rg|stat|tail|tree|wc|git (?:add|diff|log|show|status))(?: |$)/;
const REMOVES = /^(?:git )?(?:rm|mv|unlink|del|Remove-Item) /;

/** The files and folders that commands may have written, by their words alone. Paths have `/` and start at the workspace. */
export class CommandPaths {
  readonly #written = new Set<string>();
  readonly #removed = new Set<string>();

  constructor(workspace: string, calls: Call[]) {
    for (const { command, folder = '.' } of calls) {
      let cwd = resolveRecorded(workspace, folder);
      const add = (paths: Set<string>, words: string[]) => {
        for (const word of words) paths.add(relativeInside(workspace, resolveRecorded(cwd, word)) ?? '');
      };
      for (const { words, targets } of simpleCommandsOf(command ?? '')) {
        add(this.#written, targets);
        if (words[0] === 'cd') cwd = resolveRecorded(cwd, words[1] ?? '.');
        else if (!READS.test(words.join(' '))) add(this.#written, words.slice(1));
        if (REMOVES.test(words.join(' '))) add(this.#removed, words.slice(1));
      }
    }
  }

  get removesAny(): boolean {
    return this.#removed.size > 0;
  }

  writes(path: string): boolean {
    return isAtOrBelow(this.#written, path);
  }

  removes(path: string): boolean {
    return isAtOrBelow(this.#removed, path);
  }
}

function isAtOrBelow(named: Set<string>, path: string): boolean {
  return path !== '' && path.split('/').some((_, depth, names) => named.has(names.slice(0, depth + 1).join('/')));
}

function tokensOf(line: string): ParseEntry[] {
  try {
    return parse(line, (name) => `$${name}`);
  } catch {
    return [];
  }
}

function simpleCommandsOf(command: string): { words: string[]; targets: string[] }[] {
  return command.split('\n').flatMap((line) => {
    const found = [{ words: [] as string[], targets: [] as string[] }];
    let isTarget = false;
    for (const token of tokensOf(line)) {
      const operator = typeof token === 'object' && 'op' in token ? token.op : '';
      if (typeof token === 'string') found.at(-1)?.[isTarget ? 'targets' : 'words'].push(token);
      else if (/^[;&|()]/.test(operator)) found.push({ words: [], targets: [] });
      isTarget = operator.startsWith('>');
    }
    return found;
  });
}
