import { quote } from 'shell-quote';
import { resolveRecorded, rulesOf } from '../../domain/recorded-path.ts';
import type { Action, Edit, Outcome } from '../evidence/turn-log.ts';
import { fieldsOf, listOf, stringOf } from '../support/json-fields.ts';
import type { Call } from './conversation.ts';
import { creation, filesInPatch, insertion, patching, replacement } from './edits.ts';

/** Any other tool may write. */
const HARMLESS =
  /^(?:read_files|search_codebase|fetch_web_content|skills|ask_question|submit_and_exit|team_(?!run|await|spawn).*)$/;

const isWindows = (cwd: string): boolean => rulesOf(cwd).sep === '\\';

/** Models give one command or several, each as text or as a program with arguments. */
function commandsIn(input: unknown): string[] {
  if (typeof input === 'string') return [input];
  if (Array.isArray(input)) return input.flatMap(commandsIn);
  const { commands, command, cmd, args } = fieldsOf(input);
  if (typeof command === 'string' && listOf(args).length > 0) return [quote([command, ...listOf(args).map(String)])];
  const inner = commands ?? command ?? cmd;
  return inner === undefined ? [] : commandsIn(inner);
}

/** A call that was refused has an error in place of a result for each command. */
export const commandsOf = ({ name, input, result }: Call): string[] =>
  name === 'run_commands' && (result === undefined || Array.isArray(result)) ? commandsIn(input) : [];

function runs(call: Call, cwd: string): Action[] {
  const { fromMs, toMs, result } = call;
  return commandsOf(call).map((command, index, all) => {
    const { success, result: output } = fieldsOf(listOf(result)[index]);
    // The commands of one call run side by side, and PowerShell writes other bytes than a POSIX shell would.
    let outcome: Outcome = all.length > 1 || isWindows(cwd) ? 'ended' : 'done';
    if (success !== true) outcome = 'failed';
    else if (/still running/.test(stringOf(output)?.slice(-500) ?? '')) outcome = 'running';
    return { type: 'command', command, folder: cwd, outcome: () => outcome, fromMs, toMs };
  });
}

function editorEdit({ input, result }: Call, cwd: string): Edit | undefined {
  const { old_text: from, new_text: to = '', insert_line: line } = fieldsOf(input);
  const said = stringOf(fieldsOf(result).result) ?? '';
  if (typeof to !== 'string') return undefined;
  if (said.startsWith('File created')) return creation(to, isWindows(cwd));
  if (said.startsWith('Inserted')) return insertion(Number(line), to);
  return said.startsWith('Edited') && typeof from === 'string' ? replacement(from, to) : undefined;
}

/** The files that a call of a file tool writes. The edit is left out where it cannot be replayed. */
function editsOf(call: Call, cwd: string): { path: string; edit?: Edit; isRemoved?: boolean }[] {
  const { path, input: patch = call.input } = fieldsOf(call.input);
  if (call.name === 'editor') return typeof path === 'string' ? [{ path, edit: editorEdit(call, cwd) }] : [];
  const isLoose = stringOf(fieldsOf(call.result).result)?.includes('fuzz factor');
  return filesInPatch(stringOf(patch) ?? '').flatMap(({ does, path, movedTo, hunks }) => {
    if (does === 'Add') return { path, edit: creation(hunks[0]?.[1].slice(1, -1) ?? '', isWindows(cwd)) };
    if (does === 'Update' && !movedTo) return { path, edit: isLoose ? undefined : patching(hunks) };
    return [{ path, isRemoved: true }, ...(movedTo ? [{ path: movedTo }] : [])];
  });
}

/** A call as the shared evidence takes it. */
export function actionsOf(call: Call, cwd: string): Action[] {
  const { name, result, fromMs, toMs, bySubagent } = call;
  if (name === 'run_commands') return runs(call, cwd);
  if (name !== 'editor' && name !== 'apply_patch')
    return HARMLESS.test(name) ? [] : [{ type: 'tool', name, fromMs, toMs }];
  return editsOf(call, cwd).flatMap(({ path: given, edit, isRemoved }): Action | [] => {
    const path = resolveRecorded(cwd, given);
    if (result === undefined) return { type: 'tool', name, path, fromMs, toMs };
    if (fieldsOf(result).success !== true) return [];
    // The evidence knows a removal only as a command.
    if (isRemoved)
      return { type: 'command', command: quote(['rm', path]), folder: cwd, outcome: () => 'done', fromMs, toMs };
    return { type: 'edit', path, bySubagent, load: () => edit, fromMs, toMs };
  });
}

/** The files that a call of a file tool is known to have changed. */
export function pathsOf(call: Call, cwd: string): string[] {
  const isDone = (call.name === 'editor' || call.name === 'apply_patch') && fieldsOf(call.result).success === true;
  return isDone ? editsOf(call, cwd).map(({ path }) => resolveRecorded(cwd, path)) : [];
}
