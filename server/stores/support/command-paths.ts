import { posix } from 'node:path';
import { type ParseEntry, parse } from 'shell-quote';
import { relativeInside, resolveRecorded } from '../../domain/recorded-path.ts';

const READS =
  /^(?:cat|diff|echo|file|find|grep|head|less|ls|printf|rg|stat|tail|tree|wc|git (?:add|diff|log|show|status))(?: |$)/;
const REMOVES = /^(?:git )?(?:rm|mv|unlink|del|Remove-Item) /;

const RUNNER = /^(?:sudo|npx|bunx|uvx|pnpm|yarn|npm|uv|poetry|exec|run|python3?|-m|-y|\w+=.*)$/;
/** The last argument of these is where the others go. */
const PLACES = /^(?:git )?(?:cp|mv|ln) /;
/** These write to what they name. Any other program may only run or read it. */
const WRITES = [
  /^(?:touch|tee|chmod|truncate|patch|git (?:checkout|restore)|black|isort|rustfmt|ruff format)(?!.* --(?:check|diff|staged)\b) /,
  /^(?:sed|perl|clang-format)(?: .*)? (?:-[a-zA-Z]*i|--in-place)/,
  /^(?:prettier|biome|eslint|stylelint|ruff|gofmt|goimports)(?: .*)? (?:--write|--fix|-w)(?: |$)/,
];

/** The files and folders that commands name, by their words alone. Paths have `/` and start at the workspace. */
export class CommandPaths {
  readonly #mentioned = new Set<string>();
  readonly #written = new Set<string>();
  readonly #removed = new Set<string>();

  constructor(workspace: string, calls: { command?: string; folder?: string }[]) {
    for (const { command = '', folder = '.' } of calls) {
      let cwd = resolveRecorded(workspace, folder);
      const inside = (words: string[]) =>
        words.flatMap((it) => relativeInside(workspace, resolveRecorded(cwd, it)) ?? []);
      const add = (paths: Set<string>, more: string[]) => {
        for (const path of more) paths.add(path);
      };
      // Only a command that is known to rewrite files is taken at its word when it names the whole workspace.
      const below = (words: string[]) => inside(words).filter(Boolean);
      for (const { words: all, targets } of simpleCommandsOf(command)) {
        const words = all.slice(
          Math.max(
            0,
            all.findIndex((word) => !RUNNER.test(word)),
          ),
        );
        const [line, operands] = [words.join(' '), words.slice(1).filter(Boolean)];
        add(this.#written, below(targets));
        if (words[0] === 'cd') cwd = resolveRecorded(cwd, words[1] ?? '.');
        else if (!READS.test(line)) add(this.#mentioned, below(all.slice(1)));
        if (REMOVES.test(line)) add(this.#removed, below(operands));
        if (PLACES.test(line)) add(this.#written, below(destinationsOf(operands)));
        else if (WRITES.some((writer) => writer.test(line))) add(this.#written, inside(operands));
      }
    }
  }

  get removesAny(): boolean {
    return this.#removed.size > 0;
  }

  /** A command that does more than read names it, or a folder above it. */
  mayWrite(path: string): boolean {
    return isAtOrBelow(this.#mentioned, path) || this.writes(path);
  }

  /** A command that is known to write to its arguments does. */
  writes(path: string): boolean {
    return isAtOrBelow(this.#written, path) || this.removes(path);
  }

  removes(path: string): boolean {
    return isAtOrBelow(this.#removed, path);
  }
}

function destinationsOf(operands: string[]): string[] {
  const [target = '.', ...sources] = operands.toReversed();
  return [target, ...sources.map((source) => posix.join(target, posix.basename(source)))];
}

/** A name may hold `*`, as the shell reads it. */
function isAtOrBelow(named: Set<string>, path: string): boolean {
  if (path === '') return false;
  const names = path.split('/');
  if (named.has('') || names.some((_, depth) => named.has(names.slice(0, depth + 1).join('/')))) return true;
  const matches = (pattern: string) => pattern.split('/').every((part, depth) => matchesName(part, names[depth]));
  return [...named].some((pattern) => pattern.includes('*') && matches(pattern));
}

function matchesName(pattern: string, name: string | undefined): boolean {
  const [start = '', end, ...more] = pattern.split('*');
  if (name === undefined || end === undefined || more.length > 0) return name === pattern;
  return name.length >= pattern.length - 1 && name.startsWith(start) && name.endsWith(end);
}

function tokensOf(line: string): ParseEntry[] {
  try {
    return parse(line, (name) => `$${name}`).map((it) => (typeof it === 'object' && 'pattern' in it ? it.pattern : it));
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
