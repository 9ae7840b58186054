import { LIMITS } from '../../../shared/limits.ts';
import { shortCommand } from '../../domain/effects/shorten.ts';
import { type Fields, fieldsOf, isFields, listOf, stringOf, timeOf } from '../support/json-fields.ts';

export const EDIT_TOOLS = ['write_file', 'replace'];
const MESSAGE_TYPES: unknown[] = ['user', 'gemini', 'info', 'warning', 'error'];
const OPERATIONS = ['$set', '$patch', '$rewindTo'];
const SHELL_TOOL = 'run_shell_command';
const TYPED_COMMAND = /^I ran the following shell command:\n```sh\n([\s\S]*?)\n```/;

const NOT_TYPED = /^\s*<(hook_context|rewindow_note)>[\s\S]*?(?:<\/\1>|$)/;

/** A finished edit, a shell command, or a tool from outside the agent. */
export interface Call {
  messageId: string;
  /** Its place among the message's calls. */
  index: number;
  startedAtMs: number;
  endedAtMs: number;
  /** Of an edit. It may be relative. */
  path?: string;
  command?: string;
  /** Where the command ran, if not in the workspace. */
  folder?: string;
  outsideTool?: string;
}

/** What an edit logged. Null is a file that was not there. */
export interface LoggedEdit {
  path: string;
  /** `replace` folds CRLF in both texts; `write_file` logs the old one as it was. */
  isFolded: boolean;
  original: string | null;
  /** Older releases do not tell an empty file from a new one. */
  mayBeNew: boolean;
  written: string;
  /** The text is what the model asked for, which the user may have changed in the dialog. */
  isRequested: boolean;
}

const partsOf = (content: unknown): Fields[] =>
  [content].flat().map((part) => (typeof part === 'string' ? { text: part } : fieldsOf(part)));

/** A line holds one message, or many where it is a whole older chat or replaces the history. */
export function messagesOf(row: Fields): Fields[] {
  const { messages } = isFields(row.$set) ? row.$set : row;
  return (typeof row.id === 'string' ? [row] : listOf(messages)).filter(isFields);
}

/** A chat names no version, so a newer format shows only in rows and messages of new kinds. */
export function unknownPartsOf(row: Fields): string[] {
  const quoted = (name: unknown) => JSON.stringify(name ?? null).slice(0, 80);
  const isKnown = typeof row.id === 'string' || ['sessionId', 'messages', ...OPERATIONS].some((key) => key in row);
  if (!isKnown) return [`Rows that begin with ${quoted(Object.keys(row)[0])}`];
  return messagesOf(row).flatMap(({ type }) =>
    MESSAGE_TYPES.includes(type) ? [] : `Messages of type ${quoted(type)}`,
  );
}

/** Gemini CLI does not send a resumed chat's `<hook_context>` messages to the model, so a note has a tag of its own. */
export const noteText = (note: string): string =>
  `<rewindow_note>\n${note.replaceAll('</rewindow_note>', '')}\n</rewindow_note>`;

/** The message with which `--session-file` begins its copy of a chat. */
export const isImportNotice = ({ id, type }: Fields): boolean => type === 'info' && /^import-\d+$/.test(String(id));

/** What the user said, without the context that Gemini CLI adds. Empty for a tool's answer. */
export function userTextOf(content: unknown): string {
  const parts = partsOf(content);
  if (parts.some((part) => part.functionResponse)) return '';
  return parts
    .map((part) => (stringOf(part.text) ?? '').replace(NOT_TYPED, ''))
    .filter((text) => !text.trimStart().startsWith('<session_context>'))
    .join('')
    .trim()
    .slice(0, LIMITS.promptChars);
}

/** A command that the user typed after `!`. */
export const typedCommandOf = (text: string): string | undefined => TYPED_COMMAND.exec(text)?.[1];

export const isSlashCommand = (text: string): boolean => /^[/?]/.test(text);

export function asksForEdit({ content }: Fields): boolean {
  return partsOf(content).some((part) => EDIT_TOOLS.includes(stringOf(fieldsOf(part.functionCall).name) ?? ''));
}

export function loggedEditOf(call: unknown): LoggedEdit | undefined {
  const { name, status, args, resultDisplay } = fieldsOf(call);
  if (status !== 'success' || !EDIT_TOOLS.includes(stringOf(name) ?? '')) return undefined;
  const [asked, shown] = [fieldsOf(args), fieldsOf(resultDisplay)];
  const path = stringOf(shown.filePath) ?? stringOf(asked.file_path);
  const logged = stringOf(shown.newContent);
  // A `replace` that creates a file shows only a sentence.
  const created = name === 'replace' && asked.old_string === '' ? stringOf(asked.new_string) : undefined;
  const written = logged ?? created;
  const isNew = logged === undefined || shown.isNewFile === true || shown.originalContent === null;
  const original = isNew ? null : stringOf(shown.originalContent);
  if (!path || written === undefined || original === undefined) return undefined;
  const mayBeNew = original === '' && shown.isNewFile === undefined;
  return { path, isFolded: name === 'replace', original, mayBeNew, written, isRequested: logged === undefined };
}

/** A call that failed or was cut short may have run all the same, unless it was refused. */
function mayHaveRun({ status, result }: Fields): boolean {
  if (status === 'awaiting_approval' || status === 'validating') return false;
  return status === 'success' || !/User (?:denied|did not allow)|denied by policy/i.test(JSON.stringify(result ?? ''));
}

export function callsOf(message: Fields): Call[] {
  const startedAtMs = timeOf(message.timestamp);
  return listOf(message.toolCalls).flatMap((value, index): Call[] => {
    const fields = fieldsOf(value);
    const [name = '', args, shown] = [stringOf(fields.name), fieldsOf(fields.args), fieldsOf(fields.resultDisplay)];
    const call = {
      messageId: String(message.id),
      index,
      startedAtMs,
      endedAtMs: timeOf(fields.timestamp) || startedAtMs,
    };
    if (EDIT_TOOLS.includes(name)) {
      const path = stringOf(shown.filePath) ?? stringOf(args.file_path);
      return path && fields.status === 'success' ? [{ ...call, path }] : [];
    }
    const isOutside = name.startsWith('mcp_') || name.includes('__');
    if ((name !== SHELL_TOOL && !isOutside) || !mayHaveRun(fields)) return [];
    if (isOutside) return [{ ...call, outsideTool: name }];
    const command = shortCommand(stringOf(args.command) ?? '');
    return [{ ...call, command, folder: stringOf(args.dir_path ?? args.directory) }];
  });
}

/** Whether more of the turn is to come after this message. */
export function awaitsMore({ type, content, toolCalls }: Fields): boolean {
  const parts = partsOf(content);
  if (type === 'user') return parts.some((part) => part.functionResponse);
  if (type !== 'gemini') return false;
  const calls = listOf(toolCalls);
  if (calls.length > 0) return calls.some((call) => fieldsOf(call).status !== 'cancelled');
  return content === '';
}
