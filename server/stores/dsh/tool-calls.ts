import { type Fields, fieldsOf, listOf, parseJson, stringOf } from '../support/json-fields.ts';

/** What a call does to a file's text. `other` is a write that cannot be replayed. */
export type TextEdit =
  { type: 'write'; text: string } | { type: 'replace'; from: string; to: string; all: boolean } | { type: 'other' };

export type ToolCall =
  | { kind: 'harmless' }
  | { kind: 'file'; path: string; edit: TextEdit; existed?: boolean }
  | { kind: 'shell'; command: string }
  | { kind: 'outside'; name: string }
  /** It may have changed anything. */
  | { kind: 'opaque' };

const HARMLESS = new Set([
  ...['read', 'read_image', 'glob', 'grep', 'web_search', 'web_fetch', 'todo_write', 'checkpoint', 'skill'],
  ...['ask_user_question', 'exit_plan_mode', 'create_goal', 'get_goal', 'update_goal', 'job_list', 'list_agents'],
]);
const SHELLS = new Set(['bash', 'pwsh', 'terminal_send']);

/** A call by the model, or one that its code made in code mode. */
export function isCallRow(type: string): boolean {
  return type === 'tool/call' || /^tool\/\w+-dispatch$/.test(type);
}

export function readCall(data: Fields): ToolCall {
  const name = stringOf(data.name) ?? '';
  if (HARMLESS.has(name)) return { kind: 'harmless' };
  if (name.startsWith('mcp__')) return { kind: 'outside', name };
  const input = fieldsOf(typeof data.arguments === 'string' ? parseJson(data.arguments) : data.arguments);
  if (SHELLS.has(name)) {
    const command = stringOf(input.command) ?? stringOf(input.text);
    return command ? { kind: 'shell', command } : { kind: 'opaque' };
  }
  if (name === 'write') return fileCall(input.file_path, written(input.content));
  if (name === 'edit')
    return fileCall(input.file_path, replaced(input.old_string, input.new_string, input.replace_all), true);
  if (name !== 'str_replace_editor') return { kind: 'opaque' };
  if (input.command === 'view') return { kind: 'harmless' };
  if (input.command === 'create') return fileCall(input.path, written(input.file_text), false);
  return fileCall(input.path, replaced(input.old_str, input.new_str ?? '', false), true);
}

export interface ToolResult {
  callId: string;
  failed: boolean;
  text: string;
}

/** What the `write` tool said of the file. */
export function existedBy(resultText: string): boolean | undefined {
  const verb = /<content>\n(Created|Updated) file\n<\/content>$/.exec(resultText.slice(-40))?.[1];
  return verb === undefined ? undefined : verb === 'Updated';
}

export function readResult(data: Fields): ToolResult {
  const message = fieldsOf(data.message);
  const firstBlock = (holder: Fields) => fieldsOf(listOf(holder.content)[0]);
  const block = firstBlock(message);
  return {
    callId: stringOf(fieldsOf(message.source).callId) ?? '',
    failed: message.isError === true || block.isError === true,
    text: stringOf(block.text) ?? stringOf(firstBlock(block).text) ?? '',
  };
}

function fileCall(path: unknown, edit: TextEdit, existed?: boolean): ToolCall {
  return typeof path === 'string' && /^[^\0]+$/.test(path) ? { kind: 'file', path, edit, existed } : { kind: 'opaque' };
}

function written(text: unknown): TextEdit {
  return typeof text === 'string' ? { type: 'write', text } : { type: 'other' };
}

function replaced(from: unknown, to: unknown, all: unknown): TextEdit {
  if (typeof from !== 'string' || from === '' || typeof to !== 'string') return { type: 'other' };
  return { type: 'replace', from, to, all: all === true };
}
