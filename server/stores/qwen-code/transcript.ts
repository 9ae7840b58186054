import type { Mark } from '../../../shared/model.ts';
import { resolveRecorded } from '../../domain/recorded-path.ts';
import type { Outcome } from '../evidence/turn-log.ts';
import type { ByteRange } from '../support/byte-range.ts';
import { FollowedLogs, type RowSink } from '../support/followed-logs.ts';
import { type Fields, fieldsOf, isFields, listOf, stringOf, timeOf } from '../support/json-fields.ts';
import { type Snapshot, Snapshots } from './snapshots.ts';

export interface EditRows {
  file: string;
  callId: string;
  call: ByteRange;
  result: ByteRange;
}

export type Step = { fromMs: number; toMs: number; bySubagent?: boolean } & (
  | ({ type: 'edit'; path: string } & EditRows)
  | { type: 'command'; command: string; folder: string; outcome: Outcome }
  | { type: 'tool'; name: string; path?: string }
  | { type: 'lost' }
);

export interface Turn {
  id: string;
  parentId: string | null;
  prompt: string;
  startedAtMs: number;
  endedAtMs: number;
  /** Its last message. */
  lastRowId: string;
  inherited: boolean;
  steps: Step[];
  /** The calls that have no result yet. */
  calls: Map<string, { name: string; args: Fields; atMs: number; range: ByteRange }>;
  /** The ids of its calls that started a subagent. */
  delegations: string[];
  marks: Mark[];
  snapshot?: Snapshot;
  /** When a rewind came after it, and before any other prompt. */
  rewoundAtMs?: number;
}

const EDIT_TOOLS = new Set(['edit', 'replace', 'write_file', 'notebook_edit']);

export const partsOf = (row: Fields): Fields[] => listOf(fieldsOf(row.message).parts).filter(isFields);

function outcomeOf(response: Fields, display: Fields): Outcome {
  const text = stringOf(response.output);
  if (text === undefined) return 'failed';
  if (text.startsWith('Background shell started')) return 'running';
  const code = display.exitCode ?? [...text.matchAll(/^Exit Code: (\d+)$/gm)].at(-1)?.[1];
  return code === undefined ? 'ended' : Number(code) === 0 ? 'done' : 'failed';
}

/** What a session's log, or a subagent's, says. */
export class Transcript implements RowSink {
  readonly turns: Turn[] = [];
  readonly snapshots = new Snapshots();
  /** For each row, the turn in which it stands on its own branch. */
  readonly #turnOf = new Map<unknown, Turn | undefined>();
  readonly #file: string;
  /** The turn in which the conversation stands. */
  tip: Turn | undefined;
  title = '';
  workspace: string | undefined;
  forkedFrom: string | undefined;
  createdAtMs = 0;
  isMidTurn = false;

  constructor(file: string) {
    this.#file = file;
  }

  lose(): void {
    this.tip?.steps.push({ type: 'lost', fromMs: this.tip.endedAtMs, toMs: this.tip.endedAtMs });
  }

  take(row: Fields, range: ByteRange): void {
    const [id, atMs, payload] = [stringOf(row.uuid), timeOf(row.timestamp), fieldsOf(row.systemPayload)];
    if (!id) return;
    this.workspace ??= typeof row.cwd === 'string' ? resolveRecorded(row.cwd, '.') : undefined;
    if (row.forkedFrom) this.forkedFrom = stringOf(fieldsOf(row.forkedFrom).sessionId);
    else this.createdAtMs ||= atMs;
    const last = this.turns.at(-1);
    // A row whose parent was lost goes on from the row before it.
    if (row.parentUuid === null || this.#turnOf.has(row.parentUuid)) this.tip = this.#turnOf.get(row.parentUuid);
    if (row.type === 'user' && !row.subtype && !this.#turnOf.has(id)) this.#begin(id, row, atMs);
    this.#turnOf.set(id, this.tip);

    if (row.subtype === 'custom_title') this.title = stringOf(payload.customTitle) ?? '';
    else if (row.subtype === 'rewind' && last) [last.rewoundAtMs, this.isMidTurn] = [last.rewoundAtMs ?? atMs, false];
    else if (row.subtype === 'chat_compression') this.tip?.marks.push({ kind: 'compaction', text: '', atMs });
    else if (row.subtype === 'file_history_snapshot') {
      const taken = this.snapshots.add(payload, this.workspace ?? '/');
      // Old snapshots are written again, and a fork can hold one whose prompt it lacks.
      if (last && !last.rewoundAtMs) last.snapshot ??= taken.find((each) => each.atMs >= last.startedAtMs);
    } else if (this.tip && (row.type === 'assistant' || row.type === 'tool_result')) {
      Object.assign(this.tip, { endedAtMs: Math.max(this.tip.endedAtMs, atMs), lastRowId: id });
      for (const part of partsOf(row)) this.#part(this.tip, row, part, range, atMs);
      const isCancelled = fieldsOf(row.toolCallResult).status === 'cancelled';
      this.isMidTurn = row.type === 'assistant' ? this.tip.calls.size > 0 : !isCancelled;
    }
    if (row.forkedFrom) this.isMidTurn = false;
  }

  #begin(id: string, row: Fields, atMs: number): void {
    const texts = partsOf(row).flatMap(({ text }) => stringOf(text) ?? []);
    this.tip = {
      ...{ id, parentId: this.tip?.id ?? null, startedAtMs: atMs, endedAtMs: atMs, lastRowId: id },
      prompt: stringOf(fieldsOf(row.systemPayload).displayText) ?? texts.join('\n'),
      ...{ inherited: Boolean(row.forkedFrom), steps: [], calls: new Map(), delegations: [], marks: [] },
    };
    this.turns.push(this.tip);
    this.isMidTurn = true;
  }

  #part(turn: Turn, row: Fields, { functionCall, functionResponse }: Fields, range: ByteRange, atMs: number): void {
    const { id, name, args, response: answer } = fieldsOf(functionCall ?? functionResponse);
    const callId = String(id);
    if (functionCall) {
      // A file's text is read from the row when it is needed.
      const { command, directory, file_path, notebook_path } = fieldsOf(args);
      turn.calls.set(callId, {
        name: String(name),
        args: { command, directory, path: file_path ?? notebook_path },
        atMs,
        range,
      });
    }
    const call = functionResponse ? turn.calls.get(callId) : undefined;
    if (!call) return;
    turn.calls.delete(callId);
    const [response, result] = [fieldsOf(answer), fieldsOf(row.toolCallResult)];
    const display = fieldsOf(result.resultDisplay);
    const span = { fromMs: call.atMs, toMs: atMs };
    const absolute = (path: unknown) => resolveRecorded(stringOf(row.cwd) ?? '/', stringOf(path) ?? '.');
    if (result.executionStatus === 'not_started') return;
    if (call.name === 'run_shell_command') {
      const [command, folder] = [stringOf(call.args.command) ?? '', absolute(display.directory ?? call.args.directory)];
      turn.steps.push({ ...span, type: 'command', command, folder, outcome: outcomeOf(response, display) });
    } else if (EDIT_TOOLS.has(call.name)) {
      const rows = { file: this.#file, callId, call: call.range, result: range };
      const hasWorked = result.status ? result.status === 'success' : !('error' in response);
      if (hasWorked)
        turn.steps.push({ ...span, ...rows, type: 'edit', path: absolute(display.filePath ?? call.args.path) });
    } else if (call.name === 'agent' || call.name === 'task') {
      if (!('error' in response)) turn.delegations.push(callId);
    } else if (/^(?:mcp__|(?:exec|monitor|workflow)$)/.test(call.name))
      turn.steps.push({ ...span, type: 'tool', name: call.name });
  }
}

export const transcripts = new FollowedLogs((file) => new Transcript(file));
