import { posix } from 'node:path';

/** What a command does to a file. Paths are as written, behind any `cd` of the same command line. */
export type Write = { path: string } & (
  | { does: 'remove'; isRecursive: boolean }
  /** `path` is the new name, or a folder to put `from` in. */
  | { does: 'move' | 'copy'; from: string; mayReplace: boolean }
  /** `text` is there where the command line spells it out. */
  | { does: 'write' | 'append'; text?: string }
  | { does: 'modify' | 'set-mode' | 'make-folder' }
  /** Some of the files at or below `path`, of those that fit `pattern` from there. A wide write is only run from there, and may reach the whole project. */
  | { does: 'some'; isWide?: boolean; pattern?: RegExp }
  /** Usually nothing, as with the hooks of `git commit`. */
  | { does: 'maybe' }
);

/** One run of a program. */
export interface Invocation {
  program: string;
  args: string[];
  /** The arguments that are neither options nor their values. */
  operands: string[];
}

/** Stands in a word for a part that only the running shell knew. */
export const UNSPELLED = '\0';

/** Stands for `*`. The dot keeps `*.log` in its folder, where a word that starts with a variable may lead anywhere. */
export const GLOB = `.${UNSPELLED}`;

export const ANYWHERE: Write = { does: 'some', path: '.', isWide: true };

const MANIFESTS = `package.json package-lock.json pnpm-lock.yaml yarn.lock bun.lock pyproject.toml uv.lock poetry.lock
  Pipfile Pipfile.lock Gemfile Gemfile.lock composer.json composer.lock go.mod go.sum Cargo.toml Cargo.lock`;

/** What a package manager is likely to write, among other things. */
export const MANIFEST_WRITES = MANIFESTS.split(/\s+/).map((path): Write => ({ does: 'maybe', path }));

const has = ({ args }: Invocation, option: RegExp): boolean => args.some((arg) => option.test(arg));

const each = (paths: string[], does: 'write' | 'append' | 'modify' | 'set-mode' | 'make-folder' | 'some'): Write[] =>
  paths.map((path) => ({ does, path }));

function valuesOf({ args }: Invocation, option: RegExp): string[] {
  return args.flatMap((arg, at) => {
    const [name = '', ...value] = arg.split('=');
    return option.test(name) ? (value.length > 0 ? value.join('=') : (args[at + 1] ?? [])) : [];
  });
}

/** Formatters and git expand a quoted pattern themselves, and their `*` may cross folders. */
const expanded = (path: string): string =>
  path.replace(/^[*{]/, './$&').replace(/\*\*\/\*|\*+\/?|\{[^}]*\}/g, UNSPELLED);

function removals(run: Invocation): Write[] {
  const isRecursive = has(run, /^-[a-z]*r|^--recursive/i);
  return run.operands.filter((path) => !/^\.\.?$/.test(path)).map((path) => ({ does: 'remove', path, isRecursive }));
}

function transfers(run: Invocation, does: 'move' | 'copy', mayReplace = true): Write[] {
  const [target, ...sources] = run.operands.toReversed();
  // These options skip files, keep copies of them, make links or change what the operands mean.
  if (target === undefined || has(run, /^-[a-zA-Z]*[tnuibsl]|^--(?!force|verbose|recursive|archive|$)/))
    return [ANYWHERE];
  const path = sources.length > 1 ? `${target}/` : target;
  return sources.toReversed().map((from) => ({ does, path, from, mayReplace }));
}

function editsInPlace(run: Invocation): Write[] {
  const scripts = valuesOf(run, /^-[a-zA-Z0-9]*[ef]$|^--(?:expression|file)$/);
  // BSD sed takes the backup suffix as a word of its own, which is usually empty.
  const words = run.operands.filter((word) => word !== '' && !scripts.includes(word));
  const files = scripts.length > 0 ? words : words.slice(1);
  const [suffix] = run.args.flatMap((arg) => /^(?:-[a-zA-Z]*i|--in-place=)([.~].*)$/.exec(arg)?.[1] ?? []);
  const backups = files.flatMap((from): Write[] =>
    suffix ? [{ does: 'copy', path: from + suffix, from, mayReplace: true }] : [],
  );
  return [...backups, ...each(files, 'modify')];
}

function reformats(run: Invocation): Write[] {
  const settings = valuesOf(run, /^-c$|^--(?!write|fix|check|cache$|quiet|unsafe|no-|ignore-unknown|in-place)[\w-]+$/);
  const paths = run.operands.filter(
    (word) => !settings.includes(word) && !/^(?:format|check|lint|fmt|\d+)$/.test(word),
  );
  return paths.length > 0 ? each(paths.map(expanded), 'modify') : [ANYWHERE];
}

function downloads(run: Invocation): Write[] {
  const named = valuesOf(run, run.program === 'curl' ? /^-[a-zA-Z]*o$|^--output$/ : /^-[a-z]*O$|^--output-document$/);
  const keepsName =
    run.program === 'curl' ? has(run, /^-[a-zA-Z]*O|^--remote-name/) : !has(run, /^-[a-z]*O|^--output-doc|^--spider/);
  return [
    ...each(
      named.filter((path) => path !== '-'),
      'write',
    ),
    ...each(keepsName ? ['.'] : [], 'some'),
  ];
}

function gitWrites(run: Invocation): Write[] | undefined {
  const [subcommand = '', ...operands] = run.operands.map(expanded);
  const inner = { ...run, args: run.args.slice(run.args.indexOf(subcommand) + 1).map(expanded), operands };
  const when = (condition: boolean): Write[] => (condition ? [ANYWHERE] : []);
  switch (subcommand) {
    case 'mv':
      return transfers(inner, 'move', has(inner, /^(?:-f|--force)$/));
    case 'rm':
      return has(inner, /^(?:--cached|-n|--dry-run)$/) ? [] : removals(inner);
    case 'commit':
      return has(inner, /^(?:-n|--no-verify)$/) ? [] : [{ does: 'maybe', path: '.' }];
    case 'checkout':
    case 'switch':
      if (inner.args.includes('--')) return each(inner.args.slice(inner.args.indexOf('--') + 1), 'modify');
      return when(!(has(inner, /^-[bc]$/) && operands.length === 1));
    case 'restore': {
      const sources = valuesOf(inner, /^(?:-s|--source)$/);
      const isIndexOnly = has(inner, /^(?:-S|--staged)$/) && !has(inner, /^(?:-W|--worktree)$/);
      return isIndexOnly
        ? []
        : each(
            operands.filter((word) => !sources.includes(word)),
            'modify',
          );
    }
    case 'reset':
      return when(has(inner, /^--(?:hard|merge|keep)$/));
    case 'stash':
      return when(!/^(?:drop|clear|create|store)$/.test(operands[0] ?? ''));
    case 'clean':
    case 'apply':
      return when(!has(inner, /^-[a-z]*n|^--(?:dry-run|check|stat|cached)$/));
  }
  if (/^(?:merge|pull|rebase|cherry-pick|revert|am|bisect|sparse-checkout)$/.test(subcommand)) return [ANYWHERE];
  const staysInGit = /^(?:add|push|fetch|tag|branch|remote|config|init|notes|gc|prune|reflog|update-\w+|symbolic-ref)$/;
  return staysInGit.test(subcommand) ? [] : undefined;
}

export const FORMATTERS =
  'prettier|biome|eslint|oxlint|stylelint|dprint|standard|black|isort|ruff|autopep8|yapf|gofmt|gofumpt|goimports|rustfmt|rubocop|clang-format|shfmt|stylua|ktlint|swiftformat';

const nothing = (): Write[] => [];

const WRITERS = Object.entries<(run: Invocation) => Write[] | undefined>({
  'rm|unlink': removals,
  mv: (run) => transfers(run, 'move'),
  cp: (run) => transfers(run, 'copy'),
  'sed|perl': (run) => (has(run, /^-[nrEsuzplaw\d]*i|^--in-place/) ? editsInPlace(run) : undefined),
  tee: (run) => each(run.operands, has(run, /^(?:-a|--append)$/) ? 'append' : 'write'),
  touch: ({ operands }) => operands.map((path) => ({ does: 'append', path, text: '' })),
  ln: ({ operands }) => each([operands[1] ?? posix.basename(operands[0] ?? '.')], 'write'),
  chmod: (run) => each(run.operands.slice(has(run, /^-[rwx]+$/) ? 0 : 1), 'set-mode'),
  mkdir: ({ operands }) => each(operands, 'make-folder'),
  'curl|wget': downloads,
  'patch|(?:remove|move|copy|new|rename)-item|(?:set|add)-content|out-file': () => [ANYWHERE],
  find: ({ args, operands }) => (args.includes('-delete') ? each([operands[0] ?? '.'], 'some') : undefined),
  [FORMATTERS]: reformats,
  git: gitWrites,
  gh: ({ operands }) => (/^(?:checkout|clone|download|merge)$/.test(operands[1] ?? '') ? undefined : []),
  'psql|mysql|mariadb': (run) => (has(run, /^(?:-o|--output|--tee)|\\(?:copy|o) /) ? undefined : []),
  'rmdir|mktemp|chown|export|unset|alias|kill|pkill|killall|ssh|createdb|dropdb|redis-cli|systemctl': nothing,
}).map(([programs, writes]) => ({ programs: new RegExp(`^(?:${programs})$`), writes }));

/** Undefined for a program that may write anything. */
export function writesOf(run: Invocation): Write[] | undefined {
  return WRITERS.find(({ programs }) => programs.test(run.program))?.writes(run);
}

const isRooted = (path: string): boolean => /^(?:[/~\0]|[A-Za-z]:[\\/])/.test(path);

export function behind(folder: string, path: string): string {
  if (isRooted(path)) return path;
  // Joining would lose the `.` of `cp -r folder/.`, and let `..` cancel a folder that is not known.
  return (folder + path).includes(UNSPELLED) || path.endsWith('/.') ? `${folder}/${path}` : posix.join(folder, path);
}

const MOST_WILDCARDS = 4;

function patternOf(rest: string): RegExp | undefined {
  if (rest.split(UNSPELLED).length > MOST_WILDCARDS + 1 || rest.includes('../')) return undefined;
  const pieces = rest
    .replaceAll(`${GLOB}${GLOB}/`, UNSPELLED)
    .replace(/\/$/, '')
    .split(new RegExp(`(\\.?${UNSPELLED})`));
  const source = pieces.map((piece) => {
    if (piece === GLOB) return '[^/]*';
    return piece === UNSPELLED ? '.*' : piece.replace(/[^\w/]/g, '\\$&');
  });
  return new RegExp(`^${source.join('')}(?:/|$)`, 's');
}

/** A path with a glob or a variable in it names only the folder before that, and a pattern. */
function someBelow(path: string, folder: string): Write {
  const known = path.slice(0, path.indexOf(UNSPELLED));
  if (known === '') {
    const name = path.slice(path.lastIndexOf(UNSPELLED)).replace(/^.*\//s, UNSPELLED);
    return { does: 'some', path: folder.includes(UNSPELLED) ? '.' : folder, isWide: true, pattern: patternOf(name) };
  }
  const start = known.replace(/[^/]*$/, '');
  return { does: 'some', path: start || '.', pattern: patternOf(path.slice(start.length)) };
}

/** The write as seen from where the command line began, when it is made in `folder`. */
export function placed(write: Write, folder: string): Write[] {
  const path = behind(folder, write.path);
  if (!('from' in write)) {
    if (!path.includes(UNSPELLED)) return [{ ...write, path }];
    return [write.does === 'maybe' || write.does === 'make-folder' ? { ...write, path: '.' } : someBelow(path, folder)];
  }
  const from = behind(folder, write.from);
  if (!(path + from).includes(UNSPELLED)) return [{ ...write, path, from }];
  const changed = write.does === 'move' ? [write.from, write.path] : [write.path];
  return changed.flatMap((each) => placed({ does: 'some', path: each }, folder));
}
