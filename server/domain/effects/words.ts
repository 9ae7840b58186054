import type { Command, Word, WordPart } from 'unbash';
import { GLOB, UNSPELLED } from './writes.ts';

/** What the shell knows while it runs one command line. */
export interface Shell {
  /** As written, from where the line began. */
  folder: string;
  variables: Map<string, string>;
}

/** Marks where the middle of a long text was left out. */
export const ELISION = '[…]';

/** Stands for whatever name `mktemp` chose. */
const TEMPORARY = '/tmp/mktemp';

export const newShell = (): Shell => ({
  folder: '.',
  variables: new Map([
    ['HOME', '~'],
    ['TMPDIR', '/tmp'],
  ]),
});

function spellPart(part: WordPart, shell: Shell): string {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return part.value;
    case 'DoubleQuoted':
      return part.parts.map((inner) => spellPart(inner, shell)).join('');
    case 'SimpleExpansion':
    case 'ParameterExpansion':
      return shell.variables.get(part.text.replace(/^\$\{?|\}$/g, '')) ?? UNSPELLED;
    case 'CommandExpansion':
      return /^\$\(mktemp(?: -d)?\)$/.test(part.text) ? TEMPORARY : UNSPELLED;
    case 'Glob':
      return part.text === '**' ? GLOB + GLOB : GLOB;
    default:
      return UNSPELLED;
  }
}

/** The word as the program gets it, with `UNSPELLED` for each part that cannot be known. */
export function spell({ parts, value }: Word, shell: Shell): string {
  return parts ? parts.map((part) => spellPart(part, shell)).join('') : value;
}

/** Notes the values that a line such as `file=a.txt` sets. One that may not have run, or may run again, is unknown. */
export function noteAssignments({ name, prefix }: Command, shell: Shell, runsOnce: boolean): void {
  for (const each of name ? [] : prefix) {
    if (each.type !== 'Assignment') continue;
    const value = runsOnce && !each.append && each.value.type === 'Word' ? spell(each.value, shell) : UNSPELLED;
    // Unquoted, a value with spaces would become several words.
    shell.variables.set(each.name, /[\s*?]/.test(value) ? UNSPELLED : value);
  }
}

function hereDocumentOf({ redirects }: Command): string | undefined {
  const document = redirects.find((redirect) => redirect.type === 'HereDoc');
  if (document?.operator !== '<<' || !document.closing) return undefined;
  return document.delimiter?.quoted || !/[$`\\]/.test(document.body.text) ? document.body.text : undefined;
}

/** What a plain `echo`, or a `cat` of a here-document, prints. */
export function outputOf(node: Command, shell: Shell): string | undefined {
  const args = node.args.map((arg) => (arg.type === 'Word' ? spell(arg, shell) : UNSPELLED));
  // Shells differ over the options and backslashes of `echo`.
  const isPlain = !args.some((arg) => /^-[neE]+$|^~|\\/.test(arg));
  let text: string | undefined;
  if (node.name?.value === 'echo' && isPlain) text = `${args.join(' ')}\n`;
  if (node.name?.value === 'cat' && args.length === 0) text = hereDocumentOf(node);
  return text?.includes(UNSPELLED) || text?.includes(ELISION) ? undefined : text;
}
