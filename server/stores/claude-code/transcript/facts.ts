import { LIMITS } from '../../../../shared/limits.ts';
import { shortCommand } from '../../../domain/effects/shorten.ts';
import type { ByteRange } from '../../support/byte-range.ts';
import { blocksOf, type Fields, fieldsOf, listOf, stringOf, timeOf } from '../../support/json-fields.ts';
import { isMachineText } from '../scanning/title.ts';
import { type HookRun, hookRunOf } from './hooks.ts';

/** What the scan keeps of one row of the conversation. */
export type Fact = Link & Detail;

/** Ids are held as `keyOf` numbers, which cost less to keep, look up and store. */
export interface Link {
  key: number;
  parent: number;
  atMs: number;
}

export const NO_PARENT = 0;

export interface Prompt {
  type: 'prompt';
  id: string;
  text: string;
  /** A `command` is run by Claude Code itself; a `notification` tells the model of something, such as the end of background work. */
  role: 'turn' | 'command' | 'notification';
  cwd?: string;
  /** The folder that the session had moved to. */
  movedTo?: string;
  version?: string;
  /** The session that the row was first written in. */
  writtenIn?: string;
  /** For a copy in another folder: the one that its tools were given paths in. */
  copiedFrom?: string;
}

export type Call = { key: number } & (
  | { kind: 'edit' | 'read'; path: string }
  | { kind: 'shell'; command: string; inBackground: boolean }
  | { kind: 'agent' }
  | { kind: 'other'; name: string }
);

export interface Result {
  type: 'result';
  /** A `refused` call never ran. */
  outcomes: { key: number; outcome: 'done' | 'failed' | 'refused' }[];
  row: ByteRange;
  agentId?: string;
  shellPaths?: string[];
}

export type Detail =
  | Prompt
  | Result
  | HookRun
  /** `message` is the key of the model's own id for it. */
  | { type: 'reply'; message: number; calls: Call[]; row?: ByteRange; writtenIn?: string }
  /** Claude Code noticed that a file was changed by something other than its own edit. */
  | { type: 'notice'; path: string }
  /** A message that was `typed` while the turn ran, and that the turn took in. */
  | { type: 'compaction' | 'interrupted' | 'typed'; text: string }
  /** A row could not be read: anything may have happened. */
  | { type: 'lost' }
  | { type: 'boundary' | 'other' };

const EDIT_TOOLS = new Set(['Edit', 'MultiEdit', 'Write', 'NotebookEdit']);
const READ_ONLY_TOOLS = new Set(
  `Read Glob Grep LS LSP NotebookRead WebFetch WebSearch ToolSearch TodoRead TodoWrite TaskCreate TaskGet TaskList
   TaskUpdate TaskOutput BashOutput AskUserQuestion EnterPlanMode ExitPlanMode ListMcpResourcesTool
   ReadMcpResourceTool KillShell KillBash TaskStop SendMessage`.split(/\s+/),
);
const COMMAND_OUTPUT = /^<(?:local-command-\w+|bash-std(?:out|err))>/;
const ADDED_CONTEXT = /^<(?:system-reminder|ide_\w+)>/;
const REFUSAL = /^(?:<tool_use_error>|Permission (?:to use|for this action) )/;

/** A 48-bit hash, never `NO_PARENT`. */
export function keyOf(id: string): number {
  let low = 0x811c9dc5;
  let high = 0x1b873593;
  for (let index = 0; index < id.length; index++) {
    const code = id.charCodeAt(index);
    low = Math.imul(low ^ code, 0x01000193);
    high = Math.imul(high ^ code, 0x5bd1e995);
  }
  return (high >>> 16) * 2 ** 32 + (low >>> 0) + 1;
}

export const parentKeyOf = (id: unknown): number => (typeof id === 'string' ? keyOf(id) : NO_PARENT);

export const isTellingAttachment = (type: string): boolean =>
  /^(?:edited_text_file$|queued_command$|(?:async_)?hook_)/.test(type);

function replyOf({ key, parent, atMs }: Link, row: Fields, range: ByteRange): Fact {
  const calls = blocksOf(row).flatMap((block) => (block.type === 'tool_use' && callOf(block)) || []);
  const writtenIn = stringOf(row.requestSessionId);
  const message = parentKeyOf(fieldsOf(row.message).id);
  return { key, parent, atMs, type: 'reply', message, calls, row: calls.length > 0 ? range : undefined, writtenIn };
}

/** Undefined for a call that is known to change nothing, and shows no file's text. */
export function callOf(block: Fields): Call | undefined {
  const name = stringOf(block.name) ?? '';
  const key = keyOf(stringOf(block.id) ?? '');
  const input = fieldsOf(block.input);
  const path = stringOf(input.file_path ?? input.notebook_path);
  if (READ_ONLY_TOOLS.has(name)) return name === 'Read' && path ? { key, kind: 'read', path } : undefined;
  if (EDIT_TOOLS.has(name) && path) return { key, kind: 'edit', path };
  if ((name === 'Bash' || name === 'PowerShell') && typeof input.command === 'string') {
    const command = shortCommand(input.command);
    return { key, kind: 'shell', command, inBackground: input.run_in_background === true };
  }
  return name === 'Agent' || name === 'Task' ? { key, kind: 'agent' } : { key, kind: 'other', name };
}

function resultOf(row: Fields, blocks: Fields[], range: ByteRange): Result {
  const outcomes = blocks.map((block): Result['outcomes'][number] => {
    const key = keyOf(stringOf(block.tool_use_id) ?? '');
    if (block.is_error !== true) return { key, outcome: 'done' };
    return { key, outcome: REFUSAL.test(stringOf(block.content) ?? '') ? 'refused' : 'failed' };
  });
  const details = fieldsOf(row.toolUseResult);
  const diff = fieldsOf(details.bashEditDiff);
  const paths = [...listOf(diff.changedFiles), ...listOf(diff.files).map((file) => fieldsOf(file).filePath)];
  const shellPaths = [...new Set(paths.filter((path) => typeof path === 'string'))];
  const agentId = stringOf(details.agentId);
  return { type: 'result', outcomes, row: range, agentId, shellPaths: details.bashEditDiff ? shellPaths : undefined };
}

function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  const texts = listOf(content)
    .map(fieldsOf)
    .flatMap((block) => (block.type === 'image' ? '[Image]' : (stringOf(block.text) ?? [])));
  const typed = texts.filter((text) => !ADDED_CONTEXT.test(text));
  return (typed.length > 0 ? typed : texts).join('\n');
}

function tagged(text: string, tag: string): string {
  const start = text.indexOf(`<${tag}>`);
  const end = text.indexOf(`</${tag}>`, start);
  return start < 0 || end < 0 ? '' : text.slice(start + tag.length + 2, end);
}

/** Claude Code wraps a compaction's summary in instructions for the model. */
function summaryIn(text: string): string {
  const label = /^Summary:/m.exec(text);
  const summary = text.slice(label ? label.index + label[0].length : 0);
  return (summary.split(/^(?:If you need specific details|Please continue the conversation)/m)[0] ?? '').trim();
}

function asTyped(text: string): Pick<Prompt, 'text' | 'role'> {
  if (text.startsWith('<bash-input>')) return { role: 'command', text: `!${tagged(text, 'bash-input')}` };
  if (text.startsWith('<task-notification>')) return { role: 'notification', text: tagged(text, 'summary') || text };
  if (/^<(ide_\w+)>.*<\/\1>\s*$/s.test(text)) return { role: 'notification', text };
  const isCustom = text.startsWith('<command-message>');
  if (!isCustom && !text.startsWith('<command-name>')) return { role: 'turn', text };
  const line = `${tagged(text, 'command-name')} ${tagged(text, 'command-args')}`.trim();
  return { role: isCustom ? 'turn' : 'command', text: line };
}

function userDetail(row: Fields, id: string, range: ByteRange): Detail {
  const results = blocksOf(row).filter((block) => block.type === 'tool_result');
  if (results.length > 0) return resultOf(row, results, range);
  const text = textOf(fieldsOf(row.message).content).slice(0, LIMITS.promptChars);
  if (row.isCompactSummary === true) return { type: 'compaction', text: summaryIn(text) };
  if (text.startsWith('[Request interrupted')) return { type: 'interrupted', text: '' };
  if (row.isMeta === true || row.isSidechain === true || COMMAND_OUTPUT.test(text)) return { type: 'other' };
  return {
    type: 'prompt',
    id,
    ...asTyped(text),
    cwd: stringOf(row.cwd),
    version: stringOf(row.version),
    copiedFrom: stringOf(fieldsOf(row.forkedFrom).cwd),
    writtenIn: stringOf(fieldsOf(row.forkedFrom).sessionId ?? row.sessionId),
  };
}

/** Claude Code queues its own notifications along with what the user types. */
export function typedDetail(content: unknown): Detail {
  const text = textOf(content).slice(0, LIMITS.promptChars);
  return text.trim() && !isMachineText(text) ? { type: 'typed', text } : { type: 'other' };
}

function attachmentDetail(row: Fields): Detail {
  const { type, filename, prompt, commandMode = 'prompt', isMeta } = fieldsOf(row.attachment);
  if (typeof type !== 'string' || !isTellingAttachment(type)) return { type: 'other' };
  if (type === 'queued_command') return commandMode === 'prompt' && !isMeta ? typedDetail(prompt) : { type: 'other' };
  return typeof filename === 'string' ? { type: 'notice', path: filename } : (hookRunOf(row) ?? { type: 'other' });
}

/** Undefined for a row that is no part of the conversation. */
export function factOf(row: Fields, range: ByteRange): Fact | undefined {
  if (typeof row.uuid !== 'string') return undefined;
  const link = { key: keyOf(row.uuid), parent: parentKeyOf(row.parentUuid), atMs: timeOf(row.timestamp) };
  if (row.type === 'user') return Object.assign(link, userDetail(row, row.uuid, range));
  if (row.type === 'attachment') return Object.assign(link, attachmentDetail(row));
  if (row.type === 'assistant') return replyOf(link, row, range);
  if (row.subtype === 'compact_boundary') {
    return { ...link, parent: parentKeyOf(row.logicalParentUuid ?? row.parentUuid), type: 'boundary' };
  }
  return Object.assign(link, hookRunOf(row) ?? { type: 'other' as const });
}
