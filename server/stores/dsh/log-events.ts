import { LIMITS } from '../../../shared/limits.ts';
import type { Problem } from '../../../shared/model.ts';
import { onlyReads } from '../../domain/effects/classify.ts';
import { shortCommand } from '../../domain/effects/shorten.ts';
import { resolveRecorded } from '../../domain/recorded-path.ts';
import { type Fields, fieldsOf, stringOf } from '../support/json-fields.ts';
import type { RowVisitor } from './log-rows.ts';
import { existedBy, isCallRow, readCall, readResult, type TextEdit } from './tool-calls.ts';

const MOST_PROBLEMS = 20;
const TITLE_CHARS = 500;
const WANTED = new Set([
  'session',
  'session/title',
  'session/end-seed',
  'working-directory/change',
  'turn/start',
  'turn/end',
  'step/start',
  'user/message',
]);

export interface LogHeader {
  /** Of the log's format. */
  version: number;
  cwd?: string;
  createdAtMs: number;
  parentId?: string;
  isSubagent: boolean;
  /** Events below this `seq` came from the parent. */
  seedLength: number;
}

export interface LoggedWrite {
  path: string;
  step: number;
  /** Something that may change any file ran earlier in the turn. */
  afterOpaque: boolean;
  /** Whether the file was there just before, where the call or its result says. */
  existed?: boolean;
  /** Kept only when the log is read for a replay. */
  edit?: TextEdit;
}

export interface LoggedTurn {
  number: number;
  prompt: string;
  startedAtMs: number;
  endedAtMs: number;
  /** DSH's word for why it ended. Null while it runs, and after a crash. */
  ending: string | null;
  inherited: boolean;
  lastStep: number;
  /** The steps of the first and the last call that may have changed a file. */
  acting: { firstStep: number; lastStep: number } | null;
  /** It may have changed files that `writes` does not name. */
  opaque: boolean;
  commands: { atMs: number; text: string }[];
  outsideTools: string[];
  writes: LoggedWrite[];
}

/** What a log has said so far. Plain JSON, so that reading can go on from it later. */
export interface Conversation {
  header: LogHeader | null;
  cwd: string | null;
  title: string;
  updatedAtMs: number;
  turns: LoggedTurn[];
  /** Calls to file tools that have no result yet, each with its place in the last turn's `writes`. */
  unanswered: { callId: string; index: number }[];
  problems: Problem[];
}

export function emptyConversation(): Conversation {
  return { header: null, cwd: null, title: '', updatedAtMs: 0, turns: [], unanswered: [], problems: [] };
}

const numberOf = (value: unknown): number => (typeof value === 'number' && Number.isFinite(value) ? value : 0);

export function readHeader(row: Fields): LogHeader {
  return {
    version: numberOf(row.version),
    cwd: stringOf(row.cwd),
    createdAtMs: numberOf(row.createdAt),
    parentId: stringOf(row.parentSession),
    isSubagent: row.origin === 'subagent',
    seedLength: numberOf(row.seedLength),
  };
}

/** Folds rows into `conversation`. The text of file edits is kept only on request. */
export function conversationVisitor(conversation: Conversation, keepsEdits = false): RowVisitor {
  function startTurn(number: number, seq: number, atMs: number): void {
    if (!Number.isSafeInteger(number) || number <= (conversation.turns.at(-1)?.number ?? 0)) return;
    conversation.unanswered = [];
    conversation.turns.push({
      number,
      prompt: '',
      startedAtMs: atMs,
      endedAtMs: atMs,
      ending: null,
      inherited: seq < (conversation.header?.seedLength ?? 0),
      lastStep: 0,
      acting: null,
      opaque: false,
      commands: [],
      outsideTools: [],
      writes: [],
    });
  }

  function addCall(turn: LoggedTurn, type: string, data: Fields, atMs: number): void {
    const call = readCall(data);
    if (call.kind === 'harmless') return;
    turn.acting = { firstStep: turn.lastStep, ...turn.acting, lastStep: turn.lastStep };
    if (call.kind === 'shell') turn.commands.push({ atMs, text: shortCommand(call.command) });
    if (call.kind === 'outside' && !turn.outsideTools.includes(call.name)) turn.outsideTools.push(call.name);
    if (call.kind === 'shell') turn.opaque ||= !onlyReads(call.command);
    else if (call.kind !== 'file' || conversation.cwd === null) turn.opaque = true;
    else if (data.isError !== true) {
      const path = resolveRecorded(conversation.cwd, call.path);
      const write: LoggedWrite = { path, step: turn.lastStep, afterOpaque: turn.opaque, existed: call.existed };
      if (keepsEdits) write.edit = call.edit;
      const index = turn.writes.push(write) - 1;
      if (type === 'tool/call') conversation.unanswered.push({ callId: stringOf(data.callId) ?? '', index });
    }
  }

  function addResult(turn: LoggedTurn, data: Fields): void {
    const { callId, failed, text } = readResult(data);
    const call = conversation.unanswered.find((other) => other.callId === callId);
    const write = call && turn.writes[call.index];
    if (!call || !write) return;
    conversation.unanswered = conversation.unanswered.filter((other) => other !== call);
    write.existed ??= existedBy(text);
    if (!failed) return;
    turn.writes.splice(call.index, 1);
    for (const other of conversation.unanswered) if (other.index > call.index) other.index -= 1;
  }

  function addToTurn(turn: LoggedTurn, type: string, data: Fields, atMs: number): void {
    turn.endedAtMs = Math.max(turn.endedAtMs, atMs);
    if (type === 'step/start') turn.lastStep = numberOf(data.step);
    else if (type === 'turn/end') turn.ending = stringOf(fieldsOf(data.reason).kind) ?? 'completed';
    else if (type === 'user/message') turn.prompt ||= promptOf(data);
    else if (type === 'tool/result') addResult(turn, data);
    else if (isCallRow(type)) addCall(turn, type, data, atMs);
  }

  return {
    wants: (type) =>
      WANTED.has(type) || isCallRow(type) || (type === 'tool/result' && conversation.unanswered.length > 0),
    row(type, row) {
      const data = fieldsOf(row.data);
      const atMs = numberOf(row.time);
      conversation.updatedAtMs = Math.max(conversation.updatedAtMs, atMs);
      if (type === 'session') {
        conversation.header ??= readHeader(row);
        conversation.cwd ??= stringOf(row.cwd) ?? null;
      } else if (type === 'session/title') {
        conversation.title = stringOf(data.title)?.trim().slice(0, TITLE_CHARS) || conversation.title;
      } else if (type === 'working-directory/change') {
        conversation.cwd = stringOf(data.cwd) ?? conversation.cwd;
      } else if (type === 'session/end-seed') {
        if (data.inherited === true) for (const turn of conversation.turns) turn.inherited = true;
      } else {
        // Any event that names a newer turn opens it, in case its `turn/start` was lost.
        const known = conversation.turns.length;
        startTurn(numberOf(data.turn), numberOf(row.seq), atMs);
        const turn = conversation.turns.at(-1);
        if (!turn || turn.ending !== null) return;
        if (conversation.turns.length > known && type !== 'turn/start') turn.opaque = true;
        addToTurn(turn, type, data, atMs);
      }
    },
    problem(problem) {
      const turn = conversation.turns.at(-1);
      if (turn?.ending === null) turn.opaque = true;
      if (conversation.problems.length < MOST_PROBLEMS) conversation.problems.push(problem);
    },
  };
}

function promptOf(data: Fields): string {
  if (fieldsOf(data.source).kind !== 'user' || !Array.isArray(data.content)) return '';
  const texts = data.content.map(fieldsOf).flatMap((block) => (block.type === 'text' && stringOf(block.text)) || []);
  return texts.join('\n').slice(0, LIMITS.promptChars);
}
