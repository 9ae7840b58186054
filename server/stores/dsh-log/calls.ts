import { visitRows } from '../dsh/log-rows.ts';
import { NEWEST_FORMAT } from '../dsh/sessions.ts';
import { isCallRow, readResult } from '../dsh/tool-calls.ts';
import { type Fields, fieldsOf, listOf, parseJson, stringOf } from '../support/json-fields.ts';

const WANTED = new Set(['session', 'session/end-seed', 'working-directory/change', 'turn/start', 'tool/result']);

export interface Result {
  failed: boolean;
  text: string;
  /** What the tool recorded for DSH's own display. */
  meta: Fields;
}

/** One call of a tool. A stretch of the log that cannot be read is a call with no name. */
export interface Call {
  turn: number;
  name: string;
  input: Fields;
  cwd: string;
  fromMs: number;
  toMs: number;
  /** Left out where DSH was stopped before it knew. */
  result?: Result;
  bySubagent: boolean;
}

export interface LoggedCalls {
  calls: Call[];
  /** The preset keeps one shell open, so a command's folder is not known. */
  keepsShell: boolean;
  isNewer: boolean;
}

/** Of a subagent, only its own calls. `loadZstd` must have finished. */
export function readCalls(file: string, bySubagent: boolean): LoggedCalls {
  let calls: Call[] = [];
  let header: Fields = {};
  let [turn, cwd, nowMs] = [0, '', 0];
  const open = new Map<string, Call>();
  function add(name: string, input: Fields, result?: Result): Call {
    const call = { turn, name, input, cwd, fromMs: nowMs, toMs: nowMs, result, bySubagent };
    calls.push(call);
    return call;
  }

  function addCall(type: string, data: Fields): void {
    const input = fieldsOf(typeof data.arguments === 'string' ? parseJson(data.arguments) : data.arguments);
    const call = add(stringOf(data.name) ?? '', input);
    if (type === 'tool/call') open.set(stringOf(data.callId) ?? '', call);
    else {
      // A call that the model's code made is logged once it has ended.
      const text = stringOf(fieldsOf(listOf(data.content)[0]).text) ?? '';
      call.result = { failed: data.isError === true, text, meta: {} };
      call.fromMs = open.get(stringOf(data.rootCallId) ?? '')?.fromMs ?? nowMs;
    }
  }

  function addResult(data: Fields): void {
    const { callId, failed, text } = readResult(data);
    const call = open.get(callId);
    if (!call) return;
    open.delete(callId);
    call.toMs = nowMs;
    if (fieldsOf(data.error).name !== 'ToolOutcomeUnknownError')
      call.result = { failed, text, meta: fieldsOf(data.meta) };
  }

  function row(type: string, fields: Fields): void {
    const data = fieldsOf(fields.data);
    nowMs = Number(fields.time) || nowMs;
    turn = Math.max(turn, Number(data.turn) || 0);
    if (type === 'session') header = fields;
    if (type === 'session' || type === 'working-directory/change') cwd = stringOf(fields.cwd ?? data.cwd) ?? cwd;
    else if (bySubagent && (data.inherited === true || Number(fields.seq) < Number(header.seedLength))) calls = [];
    else if (type === 'tool/result') addResult(data);
    else if (isCallRow(type)) addCall(type, data);
  }

  const wants = (type: string) => WANTED.has(type) || isCallRow(type);
  visitRows(file, { offset: 0, lines: 0 }, { wants, row, problem: () => add('', {}) });
  return { calls, keepsShell: header.agentPreset === 'minimal', isNewer: Number(header.version) > NEWEST_FORMAT };
}
