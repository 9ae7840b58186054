import { type Command, forEachChild, parse, type Redirect, type SyntaxNode } from 'unbash';
import type { EffectTopic } from '../../../shared/effects.ts';
import { RULES, type Rule, SHELL_PROFILE, VALUE_OPTIONS } from './rules.ts';
import { newShell, noteAssignments, outputOf, type Shell, spell } from './words.ts';
import { ANYWHERE, behind, MANIFEST_WRITES, placed, UNSPELLED, type Write, writesOf } from './writes.ts';

export interface Finding {
  topic: EffectTopic;
  label: string;
  nextStep?: string;
  writes?: Write[];
  /** `writes` is all that it does to files. Otherwise it may write anything. */
  isKnown?: boolean;
}

export interface CommandFinding extends Finding {
  command: string;
  /** The line ends well only if this part ran, and ended well. */
  isSure?: boolean;
}

/** An argument as the user reads it, and as the program gets it. */
interface Argument {
  text: string;
  value: string;
}

/** Commands inside commands, such as `sudo bash -c "…"`, are followed this far. */
const MAX_DEPTH = 12;
/** A syntax tree deeper than this is not walked, so that the stack holds. */
export const MAX_NESTING = 100;
const SYSTEM_PROGRAM = /^(?:(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/s?bin\/|(?:\.\/)?node_modules\/\.bin\/)?[^/\\]+$/;
const SUBCOMMAND = /^(?!.*\.[cm]?[jt]s$)[a-z][\w:.-]{0,23}$/;
const ASSIGNMENT = /^[A-Za-z_]\w*=/;
const NO_FILE = /^\/dev\/(?:null|stdout|stderr|tty|fd\/\d+)$|^(?:nul|\$null)$/i;
const IN_SEQUENCE = new Set(['Script', 'Statement', 'AndOr', 'Pipeline', 'Command']);

const wholeWord = (pattern: string): RegExp => new RegExp(`^(?:${pattern})$`, 's');

const MATCHERS = RULES.map((rule) => {
  const [program = '', ...subcommands] = rule.words.split(' ');
  return { rule, program: wholeWord(program), subcommands: subcommands.map(wholeWord) };
});

/** The arguments that are not options, and where each stands. */
function operandsOf(program: string, args: Argument[]): (Argument & { at: number })[] {
  const takesValue = (Object.hasOwn(VALUE_OPTIONS, program) && VALUE_OPTIONS[program]?.split(' ')) || [];
  return args
    .map((arg, at) => ({ ...arg, at }))
    .filter(({ text, at }) => !text.startsWith('-') && !takesValue.includes(args[at - 1]?.text ?? ''));
}

/** The commands that `find` runs for each file. */
function findActions(args: Argument[]): Argument[][] {
  const found = `${args[0]?.value.replace(/^-.*/, '.')}/${UNSPELLED}`;
  return args.flatMap((option, at) => {
    if (!/^-(?:exec|ok)(?:dir)?$/.test(option.text)) return [];
    const end = args.findIndex(({ text }, position) => position > at && (text === ';' || text === '+'));
    const action = args.slice(at + 1, end === -1 ? undefined : end);
    return [action.map(({ text, value }) => ({ text, value: value.replaceAll('{}', found) }))];
  });
}

/** The command of `xargs`, with the names that it is fed. */
function fedByXargs(options: Argument[], command: Argument[]): Argument[] {
  const placeholder = /(?:^| )-I ?(\S+)/.exec(options.map(({ text }) => text).join(' '))?.[1];
  if (!placeholder) return [...command, { text: '', value: UNSPELLED }];
  return command.map(({ text, value }) => ({ text, value: value.replaceAll(placeholder, UNSPELLED) }));
}

function writesBy(rule: Rule, program: string, args: Argument[], shell: Shell): Pick<Finding, 'writes' | 'isKnown'> {
  const values = args.map(({ value }) => value);
  const operands = operandsOf(program, args).map(({ value }) => value);
  const known =
    rule.is === 'check' ? undefined : rule.rewrites ? [ANYWHERE] : writesOf({ program, args: values, operands });
  const writes = known ?? (rule.is === 'dependencies' ? MANIFEST_WRITES : []);
  const folder = program === 'git' && values[0] === '-C' ? behind(shell.folder, values[1] ?? '.') : shell.folder;
  return { writes: writes.flatMap((write) => placed(write, folder)), isKnown: known !== undefined };
}

function classifyWords([first, ...args]: Argument[], shell: Shell, depth: number): (Finding | CommandFinding)[] {
  if (first === undefined) return [];
  const fileName = first.text.replace(/^.*[\\/]/, '');
  const program = fileName.toLowerCase().replace(/\.(?:exe|cmd)$|(?<=.)@.*$/, '');
  const unrecognised: Finding[] = [{ topic: 'other', label: fileName }];
  if (depth > MAX_DEPTH) return unrecognised;
  // A script of the project's own may be called `test` or `find`.
  const harmless = SYSTEM_PROGRAM.test(first.text) ? [] : unrecognised;
  const operands = operandsOf(program, args);
  const texts = args.map(({ text }) => text);
  // Git's own options, such as `-C`, say nothing of what its subcommand does.
  const line = texts.slice(program === 'git' ? operands[0]?.at : 0).join(' ');
  const labelWith = (count: number): string =>
    [fileName, ...operands.slice(0, count).flatMap(({ text }) => (SUBCOMMAND.test(text) ? text : []))].join(' ');
  if (line === '--version') return harmless;
  const candidates = MATCHERS.filter((each) => each.program.test(program));
  if (candidates.length === 0) return unrecognised;
  if (line === '--help') return harmless;
  const match = candidates.find(
    (each) =>
      each.subcommands.every((pattern, at) => pattern.test(operands[at]?.text ?? '')) &&
      (each.rule.args?.test(line) ?? true),
  );
  if (!match) return [{ topic: 'other', label: labelWith(operands[0]?.text === 'run' ? 2 : 1) }];
  const { rule, subcommands } = match;
  const rest = args.slice(operands[subcommands.length]?.at ?? args.length);
  if (rule.is === 'runs') {
    const start = rest.findIndex(({ text }) => !ASSIGNMENT.test(text));
    if (start === -1) return harmless;
    const [options, command] = [args.slice(0, -rest.length), rest.slice(start)];
    const runsElsewhere = options.some(({ text }) =>
      /^(?:-C|--(?:chdir|dir|directory|cwd|prefix|filter)\b)/.test(text),
    );
    const words = program === 'xargs' ? fedByXargs(options, command) : command;
    return classifyWords(words, runsElsewhere ? { ...shell, folder: UNSPELLED } : shell, depth + 1);
  }
  if (rule.is === 'script') {
    const script = program === 'eval' ? line : (rest[0]?.text ?? '');
    // Where `xargs` or `find` put names into the script, its text does not say which files it means.
    return classifySource(script, { ...shell, ...(script.includes('{}') && { folder: UNSPELLED }) }, depth + 1);
  }
  if (rule.is === 'read-only') {
    if (/^(?:cd|pushd|popd)$/.test(program)) shell.folder = behind(shell.folder, operands[0]?.value ?? UNSPELLED);
    const actions = program === 'find' ? findActions(args) : [];
    return [...harmless, ...actions.flatMap((action) => classifyWords(action, shell, depth + 1))];
  }
  return [
    {
      topic: rule.is === 'files' && SHELL_PROFILE.test(line) ? 'environment' : rule.is,
      label: labelWith(wordsToName(rule, subcommands.length, operands[0]?.text)),
      nextStep: rule.next?.replace('$0', program),
      ...writesBy(rule, program, args, shell),
    },
  ];
}

/** `git push` says more than `git`, while the first argument of `psql` or `rm` is only a name. */
function wordsToName(rule: Rule, matched: number, first: string | undefined): number {
  if (rule.is === 'environment' || (rule.is === 'files' && !rule.rewrites)) return 0;
  if (rule.words.startsWith('npm|') && !matched) return first === 'run' || rule.is !== 'check' ? 2 : 1;
  return matched || Number(rule.words.startsWith('docker|'));
}

function classifyRedirect({ operator, target, descriptor }: Redirect, shell: Shell, output?: string): Finding[] {
  const file = target?.value ?? '';
  const writes = operator === '>&' ? !/^(?:\d+-?|-)$/.test(file) : operator.includes('>');
  if (!target || !writes || NO_FILE.test(file)) return [];
  const text = !descriptor && operator !== '<>' ? output : undefined;
  const write: Write = { does: operator.endsWith('>>') ? 'append' : 'write', path: spell(target, shell), text };
  const topic = SHELL_PROFILE.test(file) ? 'environment' : 'files';
  return [{ topic, label: `${operator} ${file}`, writes: placed(write, shell.folder), isKnown: true }];
}

function classifyCommand(node: Command, shell: Shell, depth: number): (Finding | CommandFinding)[] {
  if (!node.name) return [];
  const words = [node.name, ...node.args].map((arg) =>
    arg.type === 'Word' ? { text: arg.value, value: spell(arg, shell) } : { text: arg.text, value: arg.text },
  );
  const document = node.redirects.find((redirect) => redirect.type === 'HereDoc');
  const readsScript =
    /^(?:ba|z|da)?sh$/.test(node.name.value) && words.slice(1).every(({ text }) => text.startsWith('-'));
  if (document && readsScript) return classifySource(document.body.text, { ...shell }, depth + 1);
  return classifyWords(words, shell, depth);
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

/** Whether the parent can end well only if this child did. */
function hingesOn(parent: SyntaxNode, child: SyntaxNode): boolean {
  if (parent.type === 'Script') return child === parent.commands.at(-1);
  if (parent.type === 'Pipeline') return child === parent.commands.at(-1) && parent.prefixes.length === 0;
  if (parent.type === 'AndOr') return parent.operators.every((operator) => operator === '&&');
  return parent.type === 'Statement' ? !parent.background : parent.type === 'Command';
}

/** Where a node stands in its command line. */
interface Place {
  shell: Shell;
  nesting: number;
  isSure: boolean;
  /** Outside any loop, branch or function. */
  isInSequence: boolean;
  pipeline?: string;
  /** What the command prints, for its one redirection. */
  output?: string;
}

/** What a command line does beyond reading, each finding with the pipeline that it stands in. */
export function classifySource(source: string, shell = newShell(), depth = 0): CommandFinding[] {
  const findings: CommandFinding[] = [];
  const unreadable = { topic: 'other', label: source.trim().replace(/\s.*/s, ''), command: source } as const;
  if (depth > MAX_DEPTH) return [unreadable];

  function visit(node: SyntaxNode, place: Place): void {
    if (place.nesting > MAX_NESTING) return void findings.push(unreadable);
    const standsAlone = node.type === 'Command' || node.type === 'Pipeline' || node.type === 'Redirected';
    const pipeline = place.pipeline ?? (standsAlone ? textOf(source, node) : undefined);
    const isSubshell = node.type === 'Subshell' || node.type === 'CommandExpansion';
    const shell = isSubshell ? { ...place.shell } : place.shell;
    const add = (found: (Finding | CommandFinding)[]) => {
      for (const each of found) {
        const isSure = place.isSure && (!('isSure' in each) || each.isSure);
        findings.push({ ...each, command: pipeline ?? source, isSure });
      }
    };
    let output: string | undefined;
    if (node.type === 'Script' && node.errors?.length) findings.push(unreadable);
    if (node.type === 'Redirect') add(classifyRedirect(node, shell, place.output));
    if (node.type === 'Command') {
      noteAssignments(node, shell, place.isInSequence);
      add(classifyCommand(node, shell, depth));
      const isSingle = node.redirects.filter(({ type }) => type === 'Redirect').length === 1;
      if (isSingle && place.isInSequence) output = outputOf(node, shell);
    }
    if (node.type === 'For') shell.variables.delete(node.name.value);
    const before = findings.length;
    const { folder } = shell;
    const isInSequence = place.isInSequence && IN_SEQUENCE.has(node.type);
    forEachChild(node, (child) => {
      const isSure = place.isSure && hingesOn(node, child);
      visit(child, { shell, nesting: place.nesting + 1, isSure, isInSequence, pipeline, output });
    });
    // A branch or a loop may or may not have changed the folder.
    if (/^(?:If|For|While|Case|Function)$/.test(node.type) && shell.folder !== folder) shell.folder = UNSPELLED;
    if (node.type !== 'Statement' || !node.background) return;
    // What was started in the background may still be running, whatever else it does.
    for (const each of findings.splice(before)) {
      const isVague = each.topic === 'other' || each.topic === 'check';
      findings.push({ ...each, topic: isVague ? 'process' : each.topic });
    }
  }

  visit(parse(source), { shell, nesting: 0, isSure: true, isInSequence: true });
  return findings;
}

export const onlyReads = (source: string): boolean => classifySource(source).length === 0;
