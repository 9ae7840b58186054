import { type Command, forEachChild, parse, type Redirect, type SyntaxNode } from 'unbash';
import type { EffectTopic } from '../../../shared/effects.ts';
import { RULES, type Rule, SHELL_PROFILE, VALUE_OPTIONS } from './rules.ts';

export interface Finding {
  topic: EffectTopic;
  label: string;
  nextStep?: string;
  /** Every file that it changes, as written, where the command line leaves no doubt. */
  changes?: string[];
}

export interface CommandFinding extends Finding {
  command: string;
}

/** Commands inside commands, such as `sudo bash -c "…"`, are followed this far. */
const MAX_DEPTH = 12;
/** A syntax tree deeper than this is not walked, so that the stack holds. */
const MAX_NESTING = 100;
const SYSTEM_PROGRAM = /^(?:(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/s?bin\/)?[^/\\]+$/;
const SUBCOMMAND = /^[a-z][\w:.-]{0,23}$/;
const ASSIGNMENT = /^[A-Za-z_]\w*=/;
const NO_FILE = /^\/dev\/(?:null|stdout|stderr|tty|fd\/\d+)$|^(?:nul|\$null)$/i;

const wholeWord = (pattern: string): RegExp => new RegExp(`^(?:${pattern})$`, 's');

const MATCHERS = RULES.map((rule) => {
  const [program = '', ...subcommands] = rule.words.split(' ');
  return { rule, program: wholeWord(program), subcommands: subcommands.map(wholeWord) };
});

/** The arguments that are not options, and where each stands. */
function operandsOf(program: string, args: string[]): { word: string; at: number }[] {
  const takesValue = (Object.hasOwn(VALUE_OPTIONS, program) && VALUE_OPTIONS[program]?.split(' ')) || [];
  return args
    .map((word, at) => ({ word, at }))
    .filter(({ word, at }) => !word.startsWith('-') && !takesValue.includes(args[at - 1] ?? ''));
}

/** The commands that `find` runs for each file. */
function findActions(args: string[]): string[][] {
  return args.flatMap((option, at) => {
    if (!/^-(?:exec|ok)(?:dir)?$/.test(option)) return [];
    const end = args.findIndex((word, position) => position > at && (word === ';' || word === '+'));
    return [args.slice(at + 1, end === -1 ? undefined : end)];
  });
}

function classifyWords([name, ...args]: string[], depth: number): Finding[] {
  if (name === undefined) return [];
  const fileName = name.replace(/^.*[\\/]/, '');
  const program = fileName.toLowerCase().replace(/\.(?:exe|cmd)$|(?<=.)@.*$/, '');
  const unrecognised: Finding[] = [{ topic: 'other', label: fileName }];
  if (depth > MAX_DEPTH) return unrecognised;
  // A script of the project's own may be called `test` or `find`.
  const harmless = SYSTEM_PROGRAM.test(name) ? [] : unrecognised;
  const line = args.join(' ');
  const operands = operandsOf(program, args);
  const labelWith = (count: number): string =>
    [fileName, ...operands.slice(0, count).flatMap(({ word }) => (SUBCOMMAND.test(word) ? word : []))].join(' ');
  const candidates = MATCHERS.filter((each) => each.program.test(program));
  if (candidates.length === 0) return unrecognised;
  if (/^--(?:version|help)$/.test(line)) return harmless;
  const match = candidates.find(
    (each) =>
      each.subcommands.every((pattern, at) => pattern.test(operands[at]?.word ?? '')) &&
      (each.rule.args?.test(line) ?? true),
  );
  if (!match) return [{ topic: 'other', label: labelWith(operands[0]?.word === 'run' ? 2 : 1) }];
  const { rule, subcommands } = match;
  const rest = args.slice(operands[subcommands.length]?.at ?? args.length);
  if (rule.is === 'runs') {
    const start = rest.findIndex((word) => !ASSIGNMENT.test(word));
    return start === -1 ? harmless : classifyWords(rest.slice(start), depth + 1);
  }
  if (rule.is === 'script') return classifySource(program === 'eval' ? line : (rest[0] ?? ''), depth + 1);
  if (rule.is === 'read-only') {
    const actions = program === 'find' ? findActions(args) : [];
    return [...harmless, ...actions.flatMap((action) => classifyWords(action, depth + 1))];
  }
  return [
    {
      topic: rule.is === 'files' && SHELL_PROFILE.test(line) ? 'environment' : rule.is,
      label: labelWith(wordsToName(rule, subcommands.length)),
      nextStep: rule.next?.replace('$0', program),
      changes: program === 'rm' && depth === 0 ? operands.map(({ word }) => word) : undefined,
    },
  ];
}

/** `git push` says more than `git`, while the first argument of `psql` or `rm` is only a name. */
function wordsToName(rule: Rule, matched: number): number {
  if (rule.is === 'environment' || rule.is === 'files') return 0;
  return matched || (rule.words.startsWith('npm|') ? 2 : Number(rule.words.startsWith('docker|')));
}

function classifyRedirect({ operator, target }: Redirect): Finding[] {
  const file = target?.value ?? '';
  const writes = operator === '>&' ? !/^(?:\d+-?|-)$/.test(file) : operator.includes('>');
  if (!writes || NO_FILE.test(file)) return [];
  return [{ topic: SHELL_PROFILE.test(file) ? 'environment' : 'files', label: `${operator} ${file}`, changes: [file] }];
}

function classifyCommand(node: Command, depth: number): Finding[] {
  if (!node.name) return [];
  const words = node.args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text));
  const document = node.redirects.find((redirect) => redirect.type === 'HereDoc');
  const readsScript = /^(?:ba|z|da)?sh$/.test(node.name.value) && words.every((word) => word.startsWith('-'));
  if (document && readsScript) return classifySource(document.body.text, depth + 1);
  return classifyWords([node.name.value, ...words], depth);
}

/** A here-document's lines come after the command that reads them, and are often what the user needs to see. */
function textOf(source: string, node: SyntaxNode): string {
  const commands = node.type === 'Pipeline' ? node.commands : [node];
  const documents = commands
    .flatMap((command) => ('redirects' in command ? command.redirects : []))
    .flatMap((redirect) => (redirect.type === 'HereDoc' && redirect.body.pos >= node.end ? redirect : []))
    .map(({ body, closing }) => source.slice(body.pos, closing?.end ?? body.end));
  return [source.slice(node.pos, node.end), ...documents].join('\n');
}

/** What a command line does beyond reading, each finding with the pipeline that it stands in. */
export function classifySource(source: string, depth = 0): CommandFinding[] {
  const findings: CommandFinding[] = [];
  const unreadable = { topic: 'other', label: source.trim().replace(/\s.*/s, ''), command: source } as const;
  if (depth > MAX_DEPTH) return [unreadable];

  function visit(node: SyntaxNode, enclosing: string | undefined, nesting: number): void {
    if (nesting > MAX_NESTING) return void findings.push(unreadable);
    const standsAlone = node.type === 'Command' || node.type === 'Pipeline' || node.type === 'Redirected';
    const command = enclosing ?? (standsAlone ? textOf(source, node) : undefined);
    const add = (found: Finding[], text = command ?? source) =>
      findings.push(...found.map((finding) => ({ ...finding, command: text })));
    if (node.type === 'Script' && node.errors?.length) findings.push(unreadable);
    if (node.type === 'Command') add(classifyCommand(node, depth));
    if (node.type === 'Redirect') add(classifyRedirect(node));
    const before = findings.length;
    forEachChild(node, (child) => visit(child, command, nesting + 1));
    if (node.type === 'Statement' && node.background && findings.length > before) {
      const started = findings.splice(before);
      // What was started in the background may still be running, whatever else it does.
      findings.push(...started.map((each) => (each.topic === 'other' ? { ...each, topic: 'process' as const } : each)));
    }
  }

  visit(parse(source), undefined, 0);
  return findings;
}
