import type { Mark } from '../../../shared/model.ts';
import type { ByteRange } from '../support/byte-range.ts';
import { type Fields, fieldsOf, listOf, stringOf, timeOf } from '../support/json-fields.ts';
import { digestOf } from '../support/survey.ts';
import {
  asksForEdit,
  awaitsMore,
  type Call,
  callsOf,
  isImportNotice,
  isSlashCommand,
  messagesOf,
  typedCommandOf,
  userTextOf,
} from './rows.ts';

/** A line of a log, or a whole older chat. */
export interface RowPlace {
  file: string;
  range: ByteRange;
}

export interface ChatCall extends Call {
  row: RowPlace;
  bySubagent?: boolean;
}

export interface ChatTurn {
  id: string;
  /** A place in `turns`, or -1. */
  parent: number;
  prompt: string;
  /** The same for every copy of the prompt. */
  key: string;
  startedAtMs: number;
  endedAtMs: number;
  calls: ChatCall[];
  marks: Mark[];
  /** It counts as a turn only once it has a call. */
  isTentative?: boolean;
  abandoned?: boolean;
  /** It came with `--session-file`, from another session. */
  isImported?: boolean;
  /** The id of the message with which `/restore` took its edits back. */
  undoneBy?: string;
}

/** A copy is a model's message that was written again, under a new id, when the history was replaced. */
type Kind = 'prompt' | 'reply' | 'copy' | 'edit-copy' | 'note' | 'other';
type LiveMessage = { kind: Kind; turn: number };

export interface ChatState {
  summary: string;
  projectHash: string;
  startedAtMs: number;
  isMidTurn: boolean;
  beganWithImport?: boolean;
  /** The turn that the conversation is in. */
  current: number;
  lastCompaction: string;
  turns: ChatTurn[];
  /** The messages that the conversation still has, in order. */
  live: [id: string, LiveMessage][];
}

const CONTINUATION = /^(?:System: )?Please continue\.$/;

function kindOf(message: Fields): Kind {
  if (message.type !== 'gemini') return message.type === 'user' ? 'other' : 'note';
  if (message.model || message.toolCalls || !Array.isArray(message.content)) return 'reply';
  return asksForEdit(message) ? 'edit-copy' : 'copy';
}

/** Replays a chat's rows into turns. What the conversation drops stays here, marked. */
export class Chat {
  readonly #state: Omit<ChatState, 'live'>;
  readonly #live: Map<string, LiveMessage>;
  readonly #turnsById: Map<string, number>;

  constructor(saved?: ChatState) {
    const blank = { summary: '', projectHash: '', startedAtMs: 0, isMidTurn: false, current: -1, lastCompaction: '' };
    const { live, ...state } = structuredClone(saved) ?? { ...blank, turns: [], live: [] };
    this.#state = state;
    this.#live = new Map(live);
    this.#turnsById = new Map(state.turns.map(({ id }, index) => [id, index]));
  }

  get state(): ChatState {
    return { ...this.#state, live: [...this.#live] };
  }

  /** The id of the turn that a prompt or a reply belongs to. */
  turnOf(messageId: unknown): string | undefined {
    const live = this.#live.get(String(messageId));
    return live?.kind === 'prompt' || live?.kind === 'reply' ? this.#state.turns[live.turn]?.id : undefined;
  }

  add(row: Fields, place: RowPlace): void {
    const state = this.#state;
    const settings = fieldsOf(row.$set ?? (row.id === undefined ? row : {}));
    state.summary = stringOf(settings.summary) ?? state.summary;
    state.projectHash ||= stringOf(settings.projectHash) ?? '';
    state.startedAtMs ||= timeOf(settings.startTime);

    const messages = messagesOf(row);
    for (const message of messages) this.#addMessage(message, place);
    if (row.$set && Array.isArray(settings.messages)) {
      const kept = new Set(messages.map(({ id }) => id));
      this.#remove([...this.#live.keys()].filter((id) => !kept.has(id)));
    }
    if (typeof row.$rewindTo === 'string' && this.#live.has(row.$rewindTo)) {
      const ids = [...this.#live.keys()];
      this.#remove(ids.slice(ids.indexOf(row.$rewindTo)));
    }
    const { removeIds, orderIds } = fieldsOf(row.$patch);
    this.#remove(listOf(removeIds).map(String));
    for (const id of listOf(orderIds).map(String)) {
      const message = this.#live.get(id);
      if (message && this.#live.delete(id)) this.#live.set(id, message);
    }
  }

  #addMessage(message: Fields, row: RowPlace): void {
    const state = this.#state;
    const id = stringOf(message.id);
    if (!id) return;
    const atMs = timeOf(message.timestamp);
    state.isMidTurn = awaitsMore(message);
    if (isImportNotice(message)) state.beganWithImport = true;
    let live = this.#live.get(id);
    if (!live) {
      const isPrompt = message.type === 'user' && this.#addPrompt(id, message, row);
      live = { kind: isPrompt ? 'prompt' : kindOf(message), turn: state.current };
      this.#live.set(id, live);
      // An import has only the copy of a turn from before a compression, which no longer says what was edited.
      const current = state.turns[state.current];
      if (current?.isImported && atMs < state.startedAtMs && live.kind.endsWith('copy')) current.isTentative = true;
    }
    if (live.kind !== 'reply') return;
    const calls = callsOf(message).map((call) => ({ ...call, row }));
    // The file that had the prompt may be lost, and the edits still count.
    if (live.turn < 0 && calls.length > 0) live.turn = this.#startTurn(id, '', atMs);
    const turn = state.turns[live.turn];
    if (!turn) return;
    turn.endedAtMs = calls.reduce((last, call) => Math.max(last, call.endedAtMs), Math.max(turn.endedAtMs, atMs));
    if (message.toolCalls) turn.calls = [...turn.calls.filter(({ messageId }) => messageId !== id), ...calls];
  }

  #addPrompt(id: string, message: Fields, row: RowPlace): boolean {
    const state = this.#state;
    const text = userTextOf(message.content);
    const atMs = timeOf(message.timestamp);
    if (text === '') return false;
    if (text.includes('</state_snapshot>')) {
      const isNew = state.lastCompaction !== digestOf(text);
      if (isNew) state.turns[state.current]?.marks.push({ kind: 'compaction', text: '', atMs });
      state.lastCompaction = digestOf(text);
      return false;
    }
    const command = typedCommandOf(text);
    state.isMidTurn = command === undefined;
    if (CONTINUATION.test(text) && state.current >= 0) return false;
    const known = this.#turnsById.get(id);
    const prompt = command === undefined ? userTextOf(message.displayContent) || text : `!${command}`;
    state.current = known ?? this.#startTurn(id, prompt, atMs);
    const turn = state.turns[state.current] as ChatTurn;
    // A prompt may well begin with a path.
    Object.assign(turn, { key: digestOf(text), isTentative: isSlashCommand(text), abandoned: false });
    if (command) turn.calls = [{ messageId: id, index: 0, startedAtMs: atMs, endedAtMs: atMs, command, row }];
    return true;
  }

  #startTurn(id: string, prompt: string, atMs: number): number {
    const state = this.#state;
    const turn = { id, parent: state.current, prompt, key: '', startedAtMs: atMs, endedAtMs: atMs };
    const isImported = state.beganWithImport && atMs < state.startedAtMs;
    state.current = state.turns.push({ ...turn, calls: [], marks: [], ...(isImported && { isImported }) }) - 1;
    this.#turnsById.set(id, state.current);
    return state.current;
  }

  /** Messages go in a rewind, a refusal or a cancel, which cut the end off, and when the history is replaced. */
  #remove(ids: string[]): void {
    const removed = new Set(ids.flatMap((id) => this.#live.get(id) ?? []));
    if (removed.size === 0) return;
    const state = this.#state;
    const messages = [...this.#live.values()];
    const rest = messages.slice(messages.findLastIndex((it) => removed.has(it)) + 1).filter((it) => it.kind !== 'note');
    const lostTurns = messages.filter((it) => removed.has(it) && it.kind === 'prompt').map(({ turn }) => turn);
    for (const id of ids) this.#live.delete(id);
    if (rest.length === 0) state.isMidTurn = false;
    if (lostTurns.length === 0) return;
    if (rest.length === 0) {
      for (const turn of lostTurns.flatMap((index) => state.turns[index] ?? [])) turn.abandoned = true;
      state.current = state.turns[lostTurns[0] ?? -1]?.parent ?? -1;
    } else if (rest.some(({ kind }) => kind.endsWith('copy')) && !rest.some(({ kind }) => kind === 'reply')) {
      this.#replaceHistory(lostTurns, rest);
    }
  }

  /** Compaction and `/restore` write what stays again under new ids. Those prompts are not new turns. */
  #replaceHistory(originals: number[], copies: LiveMessage[]): void {
    const state = this.#state;
    const prompts = copies.filter(({ kind }) => kind === 'prompt');
    const copiedTurns = prompts.map(({ turn }) => state.turns[turn] as ChatTurn);
    // A restore point ends with the edit that was about to be approved, and keeps the start; a compaction keeps the end.
    const isRestore = copies.at(-1)?.kind === 'edit-copy';
    const candidates = isRestore ? [...originals] : originals.toReversed();
    for (const copy of isRestore ? prompts : prompts.toReversed()) {
      const turn = state.turns[copy.turn] as ChatTurn;
      const found = candidates.findIndex((index) => state.turns[index]?.key === turn.key);
      Object.assign(turn, { isTentative: true, calls: [] });
      if (found >= 0) copy.turn = candidates.splice(0, found + 1).at(-1) ?? copy.turn;
    }
    state.isMidTurn = false;
    state.current = originals.at(-1) ?? -1;
    const [lastPrompt, replay] = [prompts.at(-1), copiedTurns.at(-1)];
    if (!isRestore || !lastPrompt || !replay || !originals.includes(lastPrompt.turn)) return;

    const editsKept = copies.slice(copies.indexOf(lastPrompt)).filter(({ kind }) => kind === 'edit-copy').length - 1;
    const undone = editsKept === 0 ? [lastPrompt.turn, ...candidates] : candidates;
    for (const index of undone) Object.assign(state.turns[index] ?? {}, { abandoned: true, undoneBy: replay.id });
    // The edit is then replayed, which is a turn of its own.
    replay.parent = editsKept === 0 ? (state.turns[lastPrompt.turn]?.parent ?? -1) : lastPrompt.turn;
    state.current = state.turns.indexOf(replay);
    lastPrompt.turn = state.current;
  }
}

export const isShown = ({ isTentative, calls }: ChatTurn): boolean => !isTentative || calls.length > 0;
