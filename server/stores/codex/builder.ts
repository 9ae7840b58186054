import { randomUUID } from 'node:crypto';
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { structuredPatch } from 'diff';
import type { SessionBuilder, SessionScript, StoreBuilder, TurnScript } from '../builder.ts';
import { setFileTime, writeDated } from '../support/building.ts';
import type { Fields } from '../support/json-fields.ts';
import { type FileWrite, readWrites, removalCommand, textOf } from '../support/scripted-writes.ts';
import { LOCKS, NAMES, rolloutFileAt, threadIdAt } from './layout.ts';

export function diffOf(before: string, after: string): string {
  const { hunks } = structuredPatch('', '', before, after, '', '', { context: 1 });
  const range = (start: number, count: number) => (count === 1 ? start : `${count ? start : start - 1},${count}`);
  return hunks
    .map(
      (it) => `@@ -${range(it.oldStart, it.oldLines)} +${range(it.newStart, it.newLines)} @@\n${it.lines.join('\n')}\n`,
    )
    .join('');
}

/** Undefined for bytes that a patch cannot hold. */
function changeOf({ before, after }: FileWrite): Fields | undefined {
  const [old, text] = [before && textOf(before), after && textOf(after)];
  if (old === undefined || text === undefined) return undefined;
  if (old === null) return { type: 'add', content: text };
  if (text === null) return { type: 'delete', content: old };
  return { type: 'update', unified_diff: diffOf(old, text), move_path: null };
}

/** Writes one thread in the paginated history mode. */
export class ThreadWriter implements SessionBuilder {
  readonly nativeId: string;
  transcript = '';
  clockMs: number;
  readonly #root: string;
  readonly #workspace: string;
  readonly #files: string[] = [];
  readonly #starts = new Map<string, Fields>();
  #rolloutId = '';
  #ordinal = 0;
  #turnId = '';

  constructor(home: string, { uuid, title, workspace, atMs }: SessionScript, meta: Fields = {}) {
    [this.#root, this.#workspace, this.clockMs] = [join(home, '.codex'), workspace, atMs];
    this.nativeId = threadIdAt(atMs, uuid);
    this.#beginFile(this.nativeId, meta);
    writeDated(join(this.#root, LOCKS, '.coordination.lock'), '', atMs);
    if (title)
      appendFileSync(join(this.#root, NAMES), `${JSON.stringify({ id: this.nativeId, thread_name: title })}\n`);
  }

  /** What a file says to go on from just before this turn, or else from the end. */
  baseAt(turnId = ''): Fields {
    return this.#starts.get(turnId) ?? { thread_id: this.#rolloutId, end_ordinal_exclusive: this.#ordinal };
  }

  #beginFile(rolloutId: string, meta: Fields): void {
    const id = this.nativeId;
    this.transcript = join(this.#root, rolloutFileAt(this.clockMs, rolloutId === id ? id : `${id}_${rolloutId}`));
    this.#files.push(this.transcript);
    this.#rolloutId = rolloutId;
    this.#ordinal = Number((meta.history_base as Fields | undefined)?.end_ordinal_exclusive ?? 0);
    writeDated(this.transcript, '', this.clockMs);
    const timestamp = new Date(this.clockMs).toISOString();
    this.row('session_meta', {
      id,
      timestamp,
      cwd: this.#workspace,
      cli_version: '0.177.3',
      history_mode: 'paginated',
      ...meta,
    });
  }

  row(type: string, payload: Fields): void {
    const row = { timestamp: new Date(this.clockMs).toISOString(), ordinal: this.#ordinal++, type, payload };
    appendFileSync(this.transcript, `${JSON.stringify(row)}\n`);
    setFileTime(this.transcript, this.clockMs);
    this.clockMs += 100;
  }

  item(item: Fields, turn_id = this.#turnId): void {
    this.row('event_msg', {
      type: 'item_completed',
      thread_id: this.nativeId,
      turn_id,
      item,
      started_at_ms: this.clockMs - 5,
    });
  }

  begin(prompt: string, atMs = this.clockMs, rootId?: string): string {
    this.clockMs = atMs;
    this.#turnId = threadIdAt(atMs, randomUUID());
    this.#starts.set(this.#turnId, this.baseAt());
    this.row('event_msg', { type: 'task_started', turn_id: this.#turnId, root_turn_id: rootId ?? this.#turnId });
    if (prompt) this.item({ type: 'UserMessage', content: [{ type: 'text', text: prompt }] });
    return this.#turnId;
  }

  shell(line: string, turnId?: string): void {
    const [command, cwd] = [['/bin/bash', '-lc', line], pathToFileURL(this.#workspace).href];
    this.item({ type: 'CommandExecution', process_id: '7', command, cwd, status: 'completed', exit_code: 0 }, turnId);
  }

  write(writes: TurnScript['writes']): void {
    for (const write of readWrites(this.#workspace, { prompt: '', atMs: 0, writes })) {
      const change = changeOf(write);
      writeDated(write.file, write.after, this.clockMs - 1);
      if (change) this.item({ type: 'FileChange', changes: { [write.file]: change }, status: 'completed' });
      else this.shell(write.after ? `./generate > '${write.path}'` : removalCommand(write.path));
    }
  }

  end(): void {
    this.row('event_msg', { type: 'task_complete', turn_id: this.#turnId });
  }

  async turn({ prompt, atMs, writes, commands = [] }: TurnScript): Promise<string> {
    const id = this.begin(prompt, atMs);
    for (const command of commands) this.shell(command);
    this.write(writes);
    this.end();
    return id;
  }

  /** Codex's rewind, which leaves the files as they are. */
  backtrack(turnId: string): void {
    this.#beginFile(threadIdAt(this.clockMs, randomUUID()), { history_base: this.baseAt(turnId) });
  }

  async delete(): Promise<void> {
    for (const file of this.#files) rmSync(file);
  }
}

export const codexBuilder: StoreBuilder = {
  source: 'codex',
  startSession: async (home, script) => new ThreadWriter(home, script),
};
