import { fileURLToPath } from 'node:url';
import { quote } from 'shell-quote';
import type { Mark } from '../../../shared/model.ts';
import { resolveRecorded } from '../../domain/recorded-path.ts';
import type { Outcome } from '../evidence/turn-log.ts';
import type { ByteRange } from '../support/byte-range.ts';
import type { RowSink } from '../support/followed-logs.ts';
import { type Fields, fieldsOf, listOf, parseJson, stringOf, timeOf } from '../support/json-fields.ts';

export type Step = { fromMs: number; toMs: number; bySubagent?: boolean } & (
  | { type: 'patch'; file: string; row: ByteRange; hasFailed: boolean; changes: PatchedFile[] }
  | { type: 'command'; command: string; folder: string; outcome: Outcome }
  | { type: 'tool'; name: string; isOutside?: boolean }
  | { type: 'lost' }
);

export interface PatchedFile {
  /** As the row spells it. */
  key: string;
  path: string;
  kind: unknown;
  movedTo?: string;
}

export interface Turn {
  id: string;
  /** In a subagent's rollout, the turn of the user's thread that it works for. */
  rootId?: string;
  prompt: string;
  startedAtMs: number;
  endedAtMs: number;
  /** Of its first row. */
  ordinal: number;
  file: string;
  /** Where its last row ends. */
  endOffset: number;
  isOpen: boolean;
  marks: Mark[];
  subagentIds: string[];
  steps: Step[];
  /** Work that has begun and has no row yet, by call or process. A command gets its row only when it ends. */
  pending: Map<string, Step>;
}

const SHELL_TOOLS = /^(?:exec_command|shell|shell_command|container\.exec)$/;
const LIVE_PROCESS = /(?:"session_id":|Process running with session ID )(\d+)/g;

const textsIn = (value: unknown): string =>
  stringOf(value) ??
  listOf(value)
    .flatMap((part) => stringOf(fieldsOf(part).text) ?? [])
    .join('\n');

/** The script that a shell was given, or else the words as one line. */
function commandOf(value: unknown): string {
  const words = listOf(value).map(String);
  return stringOf(value) ?? (/^(?:-l?c|-Command|\/c)$/i.test(words.at(-2) ?? '') ? String(words.at(-1)) : quote(words));
}

export function folderOf(cwd: unknown, base: string): string {
  const named = stringOf(cwd) ?? '.';
  if (!named.startsWith('file://')) return resolveRecorded(base, named);
  try {
    return fileURLToPath(named, { windows: /^file:\/\/(?:\/[a-z]:|[^/])/i.test(named) });
  } catch {
    return base;
  }
}

/** The part of a row that has a patch's `changes` and `status`, in either history mode. */
export const patchIn = ({ payload }: Fields): Fields => fieldsOf(fieldsOf(payload).item ?? payload);

/** The turns of one rollout file. */
export class Rollout implements RowSink {
  readonly turns: Turn[] = [];
  /** The first row's payload, less the model's instructions. */
  meta: Fields | undefined;
  readonly #file: string;
  readonly #endedProcesses = new Set<unknown>();
  #cwd = '/';
  #calledAtMs = 0;

  constructor(file: string) {
    this.#file = file;
  }

  lose(): void {
    const turn = this.turns.at(-1);
    turn?.steps.push({ type: 'lost', fromMs: turn.endedAtMs, toMs: turn.endedAtMs });
  }

  take(row: Fields, range: ByteRange): void {
    const [payload, atMs] = [fieldsOf(row.payload), timeOf(row.timestamp)];
    if (row.type === 'session_meta' && !this.meta) {
      this.meta = { ...payload, base_instructions: undefined };
      this.#cwd = folderOf(payload.cwd, stringOf(payload.cwd) ?? '/');
    }
    // A subagent's file starts with a copy of its parent's rows.
    if (Number(row.ordinal) < Number(this.meta?.subagent_history_start_ordinal)) return;
    if (row.type === 'turn_context') this.#cwd = folderOf(payload.cwd, this.#cwd);
    const last = this.turns.at(-1);
    // Early versions mark no turns, so each prompt begins one.
    const isUnmarked = payload.type === 'user_message' && (!last || last.id.startsWith('row-'));
    if (payload.type === 'task_started' || isUnmarked) this.#begin(row, range, atMs);
    const turn = this.turns.findLast(({ id }) => id === payload.turn_id) ?? this.turns.at(-1);
    if (!turn) return;
    if (turn.isOpen && turn === this.turns.at(-1) && payload.type !== 'thread_settings_applied') {
      turn.endedAtMs = Math.max(turn.endedAtMs, atMs);
      turn.endOffset = range[0] + range[1] + 1;
    }
    if (row.type === 'compacted') turn.marks.push({ kind: 'compaction', text: '', atMs });
    else if (row.type === 'response_item') this.#call(turn, payload, atMs);
    else if (row.type === 'event_msg') this.#event(turn, row, range, atMs);
  }

  #begin({ payload, ordinal }: Fields, [offset]: ByteRange, atMs: number): void {
    const { turn_id, root_turn_id } = fieldsOf(payload);
    this.turns.push({
      ...{ id: stringOf(turn_id) ?? `row-${atMs}`, rootId: stringOf(root_turn_id), prompt: '' },
      ...{ startedAtMs: atMs, endedAtMs: atMs, ordinal: Number(ordinal) || 0, file: this.#file, endOffset: offset },
      ...{ isOpen: true, marks: [], subagentIds: [], steps: [], pending: new Map() },
    });
  }

  #event(turn: Turn, row: Fields, range: ByteRange, atMs: number): void {
    const [payload, item] = [fieldsOf(row.payload), patchIn(row)];
    if (payload.item && payload.type !== 'item_completed') return;
    const span = { fromMs: Number(payload.started_at_ms) || this.#calledAtMs || atMs, toMs: atMs };
    switch (item.type) {
      case 'UserMessage':
      case 'user_message':
        // The start hook runs just before this row, and the task may have begun well before that.
        if (!turn.prompt && turn.steps.length === 0) turn.startedAtMs = atMs;
        turn.prompt ||= textsIn(item.content ?? item.message);
        break;
      case 'FileChange':
      case 'patch_apply_end': {
        turn.pending.delete(`patch ${item.call_id}`);
        if (item.status === 'declined') break;
        const changes = Object.entries(fieldsOf(item.changes)).map(([key, change]) => {
          const { type: kind, move_path: to } = fieldsOf(change);
          const movedTo = typeof to === 'string' ? resolveRecorded(this.#cwd, to) : undefined;
          return { key, path: resolveRecorded(this.#cwd, key), kind, movedTo };
        });
        const hasFailed = item.status ? item.status !== 'completed' : item.success === false;
        turn.steps.push({ ...span, type: 'patch', file: this.#file, row: range, hasFailed, changes });
        break;
      }
      case 'CommandExecution': {
        turn.pending.delete(`process ${item.process_id}`);
        this.#endedProcesses.add(item.process_id);
        if (item.status === 'declined') break;
        const command = commandOf(item.command);
        const isLate = !turn.isOpen || turn !== this.turns.at(-1);
        const outcome = isLate ? 'running' : item.exit_code === 0 ? 'done' : 'failed';
        if (item.source === 'user_shell') turn.prompt ||= `!${command}`;
        const toMs = Math.min(atMs, turn.endedAtMs);
        turn.steps.push({ ...span, toMs, type: 'command', command, folder: folderOf(item.cwd, this.#cwd), outcome });
        break;
      }
      case 'McpToolCall':
      case 'mcp_tool_call_end': {
        const { server, tool } = fieldsOf(item.invocation ?? item);
        turn.steps.push({ ...span, type: 'tool', name: `mcp__${server}__${tool}`, isOutside: true });
        break;
      }
      case 'SubAgentActivity':
        if (item.kind === 'started') turn.subagentIds.push(String(item.agent_thread_id));
        break;
      case 'turn_aborted':
        turn.marks.push({ kind: 'interrupted', text: '', atMs });
        turn.isOpen = false;
        break;
      case 'task_complete':
        turn.isOpen = false;
    }
  }

  /** The model's own calls are read only for work that no event row tells of. */
  #call(turn: Turn, { type, name, call_id: id, input, arguments: json, output }: Fields, atMs: number): void {
    const span = { fromMs: atMs, toMs: atMs };
    const isLegacy = this.meta?.history_mode !== 'paginated';
    if (type === 'function_call' || type === 'custom_tool_call') {
      this.#calledAtMs = atMs;
      const { cmd, command, workdir } = fieldsOf(parseJson(stringOf(json) ?? ''));
      const mayRun = SHELL_TOOLS.test(String(name)) || /\b(?:exec_command|shell_command)\b/.test(stringOf(input) ?? '');
      const line = commandOf(cmd ?? command);
      const step: Step = line
        ? { ...span, type: 'command', command: line, folder: folderOf(workdir, this.#cwd), outcome: 'ended' }
        : { ...span, type: 'tool', name: String(name) };
      if (mayRun) turn.pending.set(`call ${id}`, step);
      else if (isLegacy && name === 'apply_patch') turn.pending.set(`patch ${id}`, step);
    } else if (output !== undefined) {
      const [step, text] = [turn.pending.get(`call ${id}`), textsIn(output)];
      turn.pending.delete(`call ${id}`);
      if (step && isLegacy) turn.steps.push({ ...step, toMs: atMs });
      else if (step) {
        for (const [, pid] of text.matchAll(LIVE_PROCESS))
          if (!this.#endedProcesses.has(pid)) turn.pending.set(`process ${pid}`, step);
        // It was cut short before its command ended.
        if (/^aborted\b/i.test(text)) turn.steps.push({ ...step, toMs: atMs });
      }
    }
  }
}
