import { createHash } from 'node:crypto';
import { appendFileSync, chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setFileTime } from '../support/building.ts';
import type { Fields } from '../support/json-fields.ts';
import { backupFolder, slugOf } from './layout.ts';

export interface FileState {
  bytes: Uint8Array;
  mode: number;
}

export interface WriterOptions {
  root: string;
  sessionId: string;
  cwd: string;
  /** The workspace's file as it is now, by its key; null where there is none. */
  read(key: string): FileState | null;
  version?: string;
}

const MODEL = 'claude-opus-5-6';
const ROW_MS = 5;
/** Results leave out the text of a larger file. */
const ORIGINAL_CHARS = 10_000;

function isSameState(a: FileState | null, b: FileState | null): boolean {
  return a === b || (a !== null && b !== null && a.mode === b.mode && Buffer.compare(a.bytes, b.bytes) === 0);
}

/** Writes rows, backups and typed lines as Claude Code 2.1.358 spells them. The same calls give the same bytes. */
export class TranscriptWriter {
  readonly file: string;
  readonly options: WriterOptions;
  /** The row that the next one hangs from. */
  leaf: string | null = null;
  clockMs = 0;
  writtenBytes = 0;
  readonly #tracked = new Map<string, { state: FileState | null; entry: Fields & { version: number } }>();
  readonly #rows: string[] = [];
  readonly #typedLines: string[] = [];
  #idCount = 0;
  #promptId = '';
  #checkpointId = '';
  #hasNewBackups = false;

  constructor(options: WriterOptions) {
    this.options = options;
    this.file = join(options.root, 'projects', slugOf(options.cwd), `${options.sessionId}.jsonl`);
  }

  hex(length: number): string {
    return createHash('sha256')
      .update(`${this.options.sessionId} ${this.#idCount++}`)
      .digest('hex')
      .slice(0, length);
  }

  uuid(): string {
    return this.hex(30).replace(/(.{8})(.{4})(.{3})(.{3})/, '$1-$2-4$3-8$4-');
  }

  /** A file that a call wrote is dated no later than the call's result. */
  get lastRowAtMs(): number {
    return this.clockMs - ROW_MS;
  }

  timestamp(): string {
    return new Date(this.clockMs).toISOString();
  }

  row(row: Fields): void {
    const line = `${JSON.stringify(row)}\n`;
    this.#rows.push(line);
    this.writtenBytes += Buffer.byteLength(line);
  }

  /** A row of the conversation: `head` comes before its id and time, and `tail` after. */
  chain(head: Fields, tail: Fields = {}, uuid = this.uuid()): string {
    const { cwd, sessionId, version = '2.1.358' } = this.options;
    const common = { userType: 'external', entrypoint: 'cli', cwd, sessionId, version, gitBranch: 'main' };
    this.row({
      parentUuid: this.leaf,
      isSidechain: false,
      ...head,
      uuid,
      timestamp: this.timestamp(),
      ...tail,
      ...common,
    });
    this.clockMs += ROW_MS;
    this.leaf = uuid;
    return uuid;
  }

  /** Starts a checkpoint, with a new copy of each tracked file that has changed. Called again, it repeats the row. */
  snapshot(messageId: string): void {
    if (messageId !== this.#checkpointId) {
      for (const [key, { state }] of this.#tracked) if (!isSameState(state, this.options.read(key))) this.#backUp(key);
    }
    this.#checkpointId = messageId;
    const trackedFileBackups = Object.fromEntries([...this.#tracked].map(([key, { entry }]) => [key, entry]));
    const snapshot = { messageId, trackedFileBackups, timestamp: this.timestamp() };
    this.row({ type: 'file-history-snapshot', messageId, snapshot, isSnapshotUpdate: false });
  }

  prompt(text: string, uuid = this.uuid()): string {
    const { cwd, sessionId } = this.options;
    const typed = { display: text, pastedContents: {}, timestamp: this.clockMs, project: cwd, sessionId };
    this.#typedLines.push(`${JSON.stringify(typed)}\n`);
    this.snapshot(uuid);
    this.#promptId = this.uuid();
    const tail = { permissionMode: 'acceptEdits', origin: { kind: 'human' }, promptSource: 'typed' };
    return this.user(text, tail, uuid);
  }

  user(content: unknown, tail: Fields = {}, uuid = this.uuid()): string {
    return this.chain({ promptId: this.#promptId, type: 'user', message: { role: 'user', content } }, tail, uuid);
  }

  assistant(block: Fields, messageId = `msg_01${this.hex(22)}`): string {
    const usage = {
      input_tokens: 1200,
      cache_creation_input_tokens: 4800,
      cache_read_input_tokens: 96_000,
      output_tokens: 350,
      server_tool_use: { web_search_requests: 0, web_fetch_requests: 0 },
      service_tier: 'standard',
      cache_creation: { ephemeral_1h_input_tokens: 0, ephemeral_5m_input_tokens: 0 },
      inference_geo: '',
      iterations: [],
      speed: 'standard',
    };
    const stop = { stop_reason: block.type === 'tool_use' ? 'tool_use' : 'end_turn', stop_sequence: null };
    const message = {
      id: messageId,
      type: 'message',
      role: 'assistant',
      model: MODEL,
      content: [block],
      ...stop,
      usage,
    };
    return this.chain(
      { message, apiBlockIndex: 0, requestRef: this.uuid(), requestedModel: MODEL, type: 'assistant' },
      { effort: 'medium', madeBy: 'model', session_id: this.options.sessionId },
    );
  }

  /** Returns the id of the call. */
  call(name: string, input: Fields, messageId?: string): string {
    const id = `toolu_01${this.hex(22)}`;
    this.assistant({ type: 'tool_use', id, name, input }, messageId);
    return id;
  }

  result(callId: string, content: unknown, toolUseResult: unknown, block: Fields = {}): void {
    this.user([{ tool_use_id: callId, type: 'tool_result', content, ...block }], {
      toolUseResult,
      sourceToolAssistantUUID: this.leaf,
      toolResultScreened: false,
      permissionDecision: { decision: 'accept', source: 'config' },
      session_id: this.options.sessionId,
    });
  }

  /** Adds a file to the current checkpoint, unless it is tracked. Call it before the file changes. */
  track(key: string): void {
    if (this.#tracked.has(key)) return;
    const ids = { messageId: this.leaf, snapshotMessageId: this.#checkpointId };
    this.row({
      type: 'file-history-delta',
      ...ids,
      trackingPath: key,
      backup: this.#backUp(key),
      timestamp: this.timestamp(),
    });
  }

  bash(command: string, stdout = '', details: Fields = {}): void {
    const callId = this.call('Bash', { command, description: 'Run command' });
    const result = { stdout, stderr: '', interrupted: false, isImage: false, noOutputExpected: false, ...details };
    this.result(callId, stdout || '(Bash completed with no output)', result, { is_error: false });
  }

  /** Records a Write. The caller then changes the file. */
  write(key: string, content: string): void {
    const filePath = resolve(this.options.cwd, key);
    const isNew = !this.options.read(key)?.bytes.length;
    const callId = this.call('Write', { file_path: filePath, content });
    this.track(key);
    const answer = isNew
      ? `File created successfully at: ${filePath}`
      : `The file ${filePath} has been updated successfully.`;
    const originalFile = isNew ? null : this.#originalOf(key);
    const type = isNew ? 'create' : 'update';
    this.result(callId, answer, { type, filePath, content, structuredPatch: [], originalFile, userModified: false });
  }

  /** Records an Edit. The caller then changes the file. */
  edit(key: string, oldString: string, newString: string, details: Fields = {}): void {
    const filePath = resolve(this.options.cwd, key);
    const replaceAll = details.replaceAll === true;
    const input = { replace_all: replaceAll, file_path: filePath, old_string: oldString, new_string: newString };
    const callId = this.call('Edit', input);
    this.track(key);
    const result = { filePath, oldString, newString, originalFile: this.#originalOf(key), structuredPatch: [] };
    const answer = `The file ${filePath} has been updated successfully.`;
    this.result(callId, answer, { ...result, userModified: false, replaceAll, ...details });
  }

  endTurn(reply = 'Done.'): void {
    this.assistant({ type: 'text', text: reply });
    this.chain({ type: 'system', subtype: 'turn_duration', durationMs: 4000, messageCount: 12 }, { isMeta: false });
  }

  /** Appends what has been recorded, and dates the files. */
  flush(atMs = this.clockMs): void {
    const { root, sessionId } = this.options;
    const history = join(root, 'history.jsonl');
    mkdirSync(dirname(this.file), { recursive: true });
    appendFileSync(history, this.#typedLines.splice(0).join(''));
    appendFileSync(this.file, this.#rows.splice(0).join(''));
    for (const path of [this.file, dirname(this.file), history]) setFileTime(path, atMs);
    const backups = backupFolder(root, sessionId);
    if (this.#hasNewBackups && existsSync(backups)) setFileTime(backups, atMs);
    this.#hasNewBackups = false;
  }

  #originalOf(key: string): string | null {
    const text = Buffer.from(this.options.read(key)?.bytes ?? []).toString();
    return text.length > ORIGINAL_CHARS ? null : text.replaceAll('\r\n', '\n');
  }

  #backUp(key: string): Fields {
    const { root, sessionId, cwd, read } = this.options;
    const state = read(key);
    const version = (this.#tracked.get(key)?.entry.version ?? 0) + 1;
    const backupFileName = state && `${this.hex(16)}@v${version}`;
    if (state && backupFileName) {
      const file = join(backupFolder(root, sessionId), backupFileName);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, state.bytes);
      chmodSync(file, state.mode);
      setFileTime(file, this.clockMs);
      this.#hasNewBackups = true;
    }
    const entry = { backupFileName, version, backupTime: this.timestamp(), realParentDir: dirname(resolve(cwd, key)) };
    this.#tracked.set(key, { state, entry });
    return entry;
  }
}
