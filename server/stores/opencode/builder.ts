import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { createTwoFilesPatch } from 'diff';
import { SnapshotWriter } from '../../git/snapshot-writer.ts';
import type { SessionBuilder, SessionScript, StoreBuilder, TurnScript } from '../builder.ts';
import { setFileTime, turnOffAutocrlf, writeDated } from '../support/building.ts';
import { type FileWrite, readWrites, removalCommand, textOf } from '../support/scripted-writes.ts';
import { storeNameOf } from './snapshot-stores.ts';

const SCHEMA = `
create table if not exists session (id text primary key, project_id text not null, parent_id text, directory text not null,
  title text not null, version text not null, revert text, time_created integer not null, time_updated integer not null,
  time_archived integer, metadata text);
create table if not exists message (id text primary key, session_id text not null references session on delete cascade,
  time_created integer not null, time_updated integer not null, data text not null);
create table if not exists part (id text primary key, message_id text not null references message on delete cascade,
  session_id text not null, time_created integer not null, time_updated integer not null, data text not null);
create index if not exists message_session_time_created_id_idx on message (session_id, time_created, id);
create index if not exists part_message_id_id_idx on part (message_id, id);
create index if not exists part_session_idx on part (session_id);`;

const STEP_MS = 1000;

/** What the agents that are built on OpenCode write differently. */
export interface Dialect {
  name: string;
  version: string;
  patchOf(path: string, before: string, after: string): string;
}

function storedDiff(dialect: Dialect, { path, before, after }: FileWrite): object {
  const [from, to] = [textOf(before ?? Buffer.alloc(0)), textOf(after ?? Buffer.alloc(0))];
  const patch = from === undefined || to === undefined ? '' : dialect.patchOf(path, from, to);
  return { file: path, patch, status: before === null ? 'added' : after === null ? 'deleted' : 'modified' };
}

const toolPart = (tool: string, input: object, metadata: object) => ({
  type: 'tool',
  tool,
  state: { status: 'completed', input, metadata },
});
const shellPart = (command: string) => toolPart('bash', { command }, { exit: 0 });

class OpenCodeSession implements SessionBuilder {
  readonly nativeId: string;
  readonly #dialect: Dialect;
  readonly #file: string;
  readonly #script: SessionScript;
  readonly #snapshots: SnapshotWriter;
  readonly #writesByTurn = new Map<string, FileWrite[]>();
  #idCount = 0;
  #lastMs: number;

  constructor(dialect: Dialect, home: string, script: SessionScript) {
    const { uuid, title, workspace, atMs } = script;
    const root = join(home, '.local', 'share', dialect.name);
    const projectId = storeNameOf(`project ${workspace}`);
    mkdirSync(root, { recursive: true });
    turnOffAutocrlf(home, atMs);
    this.nativeId = `ses_${createHash('sha1').update(uuid).digest('hex').slice(0, 26)}`;
    this.#dialect = dialect;
    this.#file = join(root, `${dialect.name}.db`);
    this.#script = script;
    this.#lastMs = atMs;
    this.#snapshots = new SnapshotWriter(join(root, 'snapshot', projectId, storeNameOf(workspace)), atMs, {
      workTree: workspace,
    });
    this.#write((database) => {
      database.exec(SCHEMA);
      database
        .prepare('insert into session values (?, ?, null, ?, ?, ?, null, ?, ?, null, null)')
        .run(this.nativeId, projectId, workspace, title, dialect.version, atMs, atMs);
    });
  }

  async turn(script: TurnScript): Promise<string> {
    const { workspace } = this.#script;
    const { prompt, atMs, commands = [] } = script;
    const writes = readWrites(workspace, script);
    const before = this.#snapshots.snapshot(workspace, atMs);
    script.meanwhile?.();
    for (const { file, after } of writes) writeDated(file, after, atMs + STEP_MS);
    const after = this.#snapshots.snapshot(workspace, atMs + STEP_MS);
    const calls = writes.map(({ path, file, before, after }) => {
      if (after === null) return shellPart(removalCommand(path));
      return toolPart(
        'write',
        { filePath: file, content: after.toString() },
        { filepath: file, exists: before !== null },
      );
    });
    const patch = before === after ? [] : [{ type: 'patch', hash: before, files: writes.map(({ file }) => file) }];
    const turnId = this.#newId('msg', atMs);
    this.#writesByTurn.set(turnId, writes);
    this.#lastMs = atMs + 2 * STEP_MS;
    this.#write((database) => {
      database
        .prepare(
          "delete from message where session_id = @id and id >= (select revert ->> 'messageID' from session where id = @id)",
        )
        .run({ id: this.nativeId });
      database
        .prepare('update session set revert = null, time_updated = ? where id = ?')
        .run(this.#lastMs, this.nativeId);
      const question = {
        role: 'user',
        time: { created: atMs },
        summary: { diffs: writes.map((write) => storedDiff(this.#dialect, write)) },
      };
      this.#addMessage(database, turnId, atMs, question, [{ type: 'text', text: prompt }]);
      const answer = {
        role: 'assistant',
        parentID: turnId,
        path: { cwd: workspace, root: workspace },
        time: { created: atMs + 1, completed: this.#lastMs },
        finish: 'stop',
      };
      this.#addMessage(database, this.#newId('msg', atMs + 1), atMs + 1, answer, [
        { type: 'step-start', snapshot: before },
        ...commands.map(shellPart),
        ...calls,
        { type: 'step-finish', snapshot: after },
        ...patch,
      ]);
    });
    return turnId;
  }

  /** OpenCode's undo. The next prompt erases the undone turns. */
  async rewind(turnId: string): Promise<void> {
    const revert = { messageID: turnId, snapshot: this.#snapshots.snapshot(this.#script.workspace, this.#lastMs) };
    for (const [id, writes] of [...this.#writesByTurn].reverse()) {
      if (id < turnId) break;
      for (const { file, before } of writes) writeDated(file, before, this.#lastMs);
      this.#writesByTurn.delete(id);
    }
    this.#write((database) =>
      database.prepare('update session set revert = ? where id = ?').run(JSON.stringify(revert), this.nativeId),
    );
  }

  async delete(): Promise<void> {
    this.#write((database) => database.prepare('delete from session where id = ?').run(this.nativeId));
  }

  /** Ids ascend with time, as OpenCode's do. */
  #newId(prefix: string, atMs: number): string {
    return `${prefix}_${atMs.toString(16).padStart(12, '0')}${String(this.#idCount++).padStart(6, '0')}${this.nativeId.slice(-8)}`;
  }

  #addMessage(database: Database.Database, id: string, atMs: number, message: object, parts: object[]): void {
    database
      .prepare('insert into message values (?, ?, ?, ?, ?)')
      .run(id, this.nativeId, atMs, this.#lastMs, JSON.stringify(message));
    const insertPart = database.prepare('insert into part values (?, ?, ?, ?, ?, ?)');
    for (const part of parts)
      insertPart.run(this.#newId('prt', atMs), id, this.nativeId, atMs, this.#lastMs, JSON.stringify(part));
  }

  #write(change: (database: Database.Database) => unknown): void {
    const database = new Database(this.#file);
    try {
      database.pragma('synchronous = off');
      database.pragma('journal_mode = wal');
      database.transaction(change)(database);
    } finally {
      database.close();
    }
    setFileTime(this.#file, this.#lastMs);
  }
}

export const builderOf = (dialect: Dialect): StoreBuilder => ({
  source: dialect.name,
  startSession: async (home, script) => new OpenCodeSession(dialect, home, script),
});

export const openCodeBuilder = builderOf({
  name: 'opencode',
  version: '1.19.5',
  patchOf: (path, before, after) =>
    createTwoFilesPatch(path, path, before, after, '', '', { context: Number.MAX_SAFE_INTEGER }),
});
