import { createHash, randomUUID } from 'node:crypto';
import { appendFileSync, chmodSync, existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { SessionBuilder, SessionScript, StoreBuilder, TurnScript } from '../builder.ts';
import { fold } from '../evidence/file-text.ts';
import { setFileTime, writeDated } from '../support/building.ts';
import type { Fields } from '../support/json-fields.ts';
import { readWrites, removalCommand, textOf } from '../support/scripted-writes.ts';
import { backupFolder, transcriptOf } from './layout.ts';

interface Backup {
  backupFileName: string | null;
  version: number;
  backupTime: string;
}

interface Snapshot {
  promptId: string;
  timestamp: string;
  trackedFileBackups: Record<string, Backup>;
}

const LOGGED_CHARS = 16_000;

function logged(field: string, text: string): Fields {
  const cut = text.length > LOGGED_CHARS && { [`${field}Truncated`]: true, [`${field}Length`]: text.length };
  return { [field]: text.slice(0, LOGGED_CHARS), ...cut };
}

export class ChatWriter implements SessionBuilder {
  readonly nativeId: string;
  readonly transcript: string;
  readonly backups: string;
  clockMs: number;
  readonly #workspace: string;
  readonly #turns: { id: string; parent: string | null; snapshot: Snapshot }[] = [];
  #lastRow: string | null = null;

  constructor(home: string, { uuid, title, workspace, atMs }: SessionScript) {
    const root = join(home, '.qwen');
    [this.nativeId, this.#workspace, this.clockMs] = [uuid, workspace, atMs];
    [this.transcript, this.backups] = [transcriptOf(root, workspace, uuid), backupFolder(root, uuid)];
    const runtime = { schema_version: 1, pid: 4242, session_id: uuid, work_dir: workspace };
    writeDated(this.transcript.replace(/jsonl$/, 'runtime.json'), JSON.stringify(runtime), atMs);
    this.system('custom_title', { customTitle: title, titleSource: 'manual' });
  }

  #now(): string {
    this.clockMs += 50;
    return new Date(this.clockMs).toISOString();
  }

  row(fields: Fields): string {
    const row = { uuid: randomUUID(), parentUuid: this.#lastRow, sessionId: this.nativeId, timestamp: this.#now() };
    appendFileSync(
      this.transcript,
      `${JSON.stringify({ ...row, cwd: this.#workspace, version: '0.24.4', ...fields })}\n`,
    );
    setFileTime(this.transcript, this.clockMs);
    this.#lastRow = row.uuid;
    return row.uuid;
  }

  system(subtype: string, systemPayload: Fields): void {
    this.row({ type: 'system', subtype, systemPayload });
  }

  /** The file's last backup while that still has its bytes, and else a new one under the next free number. */
  #backUp(path: string): Backup {
    const file = join(this.#workspace, path);
    const earlier = this.#turns.flatMap(({ snapshot }) => snapshot.trackedFileBackups[path] ?? []);
    const [last, bytes] = [earlier.at(-1), existsSync(file) ? readFileSync(file) : null];
    const kept = last?.backupFileName && join(this.backups, last.backupFileName);
    if (last && kept && existsSync(kept) && bytes?.equals(readFileSync(kept))) return last;
    const version = (last?.version ?? 0) + 1;
    const name = `${createHash('sha256').update(file).digest('hex').slice(0, 16)}@v${version}`;
    if (bytes) {
      writeDated(join(this.backups, name), bytes, this.clockMs);
      chmodSync(join(this.backups, name), statSync(file).mode);
    }
    return { backupFileName: bytes && name, version, backupTime: this.#now() };
  }

  begin(prompt: string, atMs = this.clockMs): string {
    this.clockMs = atMs;
    const parent = this.#lastRow;
    const id = this.row({ type: 'user', message: { role: 'user', parts: [{ text: prompt }] } });
    const tracked = Object.keys(this.#turns.at(-1)?.snapshot.trackedFileBackups ?? {});
    const trackedFileBackups = Object.fromEntries(tracked.map((path) => [path, this.#backUp(path)]));
    const snapshot = {
      promptId: `${this.nativeId}########${this.#turns.length}`,
      timestamp: this.#now(),
      trackedFileBackups,
    };
    this.#turns.push({ id, parent, snapshot });
    this.system('file_history_snapshot', { snapshots: [snapshot] });
    return id;
  }

  /** A call and its result. `work` happens in between. */
  call(name: string, args: Fields, output: string, resultDisplay: Fields, work = () => {}): void {
    const id = `call_${randomUUID().slice(0, 8)}`;
    this.row({ type: 'assistant', message: { role: 'model', parts: [{ functionCall: { id, name, args } }] } });
    work();
    const message = { role: 'user', parts: [{ functionResponse: { id, name, response: { output } } }] };
    this.row({ type: 'tool_result', message, toolCallResult: { callId: id, status: 'success', resultDisplay } });
  }

  shell(command: string, work?: () => void): void {
    this.call('run_shell_command', { command }, 'Exit Code: 0', { directory: this.#workspace, exitCode: 0 }, work);
  }

  /** A file tool's call. The texts are as the tool decoded them, and `bytes` is what it wrote. */
  edit(path: string, before: string | null, after: string, bytes: Uint8Array, args: Fields = { content: after }): void {
    const file = join(this.#workspace, path);
    const output = before === null ? 'Successfully created and wrote to new file' : 'Successfully overwrote file';
    const display = { filePath: file, ...logged('originalContent', before ?? ''), ...logged('newContent', after) };
    this.call('content' in args ? 'write_file' : 'edit', { file_path: file, ...args }, output, display, () => {
      const snapshot = this.#turns.at(-1)?.snapshot;
      if (snapshot && !snapshot.trackedFileBackups[path]) {
        snapshot.trackedFileBackups[path] = this.#backUp(path);
        this.system('file_history_snapshot', { snapshots: [snapshot] });
      }
      writeDated(file, bytes, this.clockMs + 10);
    });
  }

  end(): void {
    this.row({ type: 'assistant', message: { role: 'model', parts: [{ text: 'Done.' }] } });
  }

  async turn(script: TurnScript): Promise<string> {
    const id = this.begin(script.prompt, script.atMs);
    for (const command of script.commands ?? []) this.shell(command);
    for (const { path, file, before, after } of readWrites(this.#workspace, script)) {
      const [old, text] = [before && textOf(before), after && textOf(after)];
      const canEdit = old !== undefined && !(old?.includes('\r\n') && text && /(?<!\r)\n/.test(text));
      if (after && typeof text === 'string' && canEdit) this.edit(path, old && fold(old), text, after);
      else
        this.shell(after ? `./generate > '${path}'` : removalCommand(path), () =>
          writeDated(file, after, this.clockMs + 10),
        );
    }
    this.end();
    return id;
  }

  async rewind(turnId: string): Promise<void> {
    const index = this.#turns.findIndex(({ id }) => id === turnId);
    const dropped = this.#turns.slice(index).flatMap(({ snapshot }) => Object.entries(snapshot.trackedFileBackups));
    this.#lastRow = this.#turns[index]?.parent ?? null;
    this.system('rewind', {});
    for (const [path, { backupFileName: name }] of new Map(dropped.toReversed()))
      writeDated(join(this.#workspace, path), name && readFileSync(join(this.backups, name)), this.clockMs);
    // The turn's own snapshot stays.
    this.#turns.splice(index + 1);
    const snapshots = this.#turns.map(({ snapshot }) => snapshot);
    const named = new Set(
      snapshots.flatMap((it) => Object.values(it.trackedFileBackups).map((each) => each.backupFileName)),
    );
    for (const [, { backupFileName: name }] of dropped)
      if (name && !named.has(name)) rmSync(join(this.backups, name), { force: true });
    this.system('file_history_snapshot', { snapshots });
  }

  async delete(): Promise<void> {
    for (const path of [this.transcript, this.backups]) rmSync(path, { recursive: true, force: true });
  }
}

export const qwenCodeBuilder: StoreBuilder = {
  source: 'qwen-code',
  startSession: async (home, script) => new ChatWriter(home, script),
};
