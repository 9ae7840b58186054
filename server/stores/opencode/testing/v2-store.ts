import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { SnapshotWriter } from '../../../git/snapshot-writer.ts';
import type { SessionBuilder, SessionScript, StoreBuilder } from '../../builder.ts';
import { turnOffAutocrlf, writeDated } from '../../support/building.ts';
import type { Fields } from '../../support/json-fields.ts';
import { readWrites, removalCommand } from '../../support/scripted-writes.ts';
import { storeNameOf } from '../snapshot-stores.ts';

const SCHEMA = `
create table if not exists session_v2 (id text primary key, project_id text not null, parent_id text,
  fork_session_id text, directory text not null, path text, title text, version text not null, metadata text,
  revert text, time_created integer not null, time_updated integer not null, time_archived integer, time_suspended integer);
create table if not exists session_message (id text primary key, session_id text not null references session_v2 on delete cascade,
  type text not null, seq integer not null, time_created integer not null, time_updated integer not null, data text not null);
create table if not exists session_part (message_id text not null references session_message on delete cascade,
  ordinal integer not null, time_updated integer not null, data text not null);
create table if not exists kv (key text primary key, value text not null, time_created integer not null);`;

const rootOf = (home: string) => join(home, '.local', 'share', 'opencode');

function write(home: string, change: (database: Database.Database) => unknown): void {
  mkdirSync(rootOf(home), { recursive: true });
  const database = new Database(join(rootOf(home), 'opencode.db'));
  try {
    database.pragma('synchronous = off');
    database.pragma('journal_mode = wal');
    database.exec(SCHEMA);
    database.transaction(change)(database);
  } finally {
    database.close();
  }
}

/** Appends rows, each with a `type`, and returns their ids. */
export function addRows(home: string, sessionId: string, atMs: number, ...rows: Fields[]): string[] {
  const ids = rows.map(({ id }) => String(id ?? `msg_${randomUUID()}`));
  write(home, (database) => {
    const insert = database.prepare(
      'insert into session_message select ?, ?, ?, ifnull(max(seq), 0) + 3, ?, ?, ? from session_message',
    );
    for (const [at, { id: _, type, ...data }] of rows.entries()) {
      const time = { created: atMs + at, ...(type === 'assistant' && { completed: atMs + at + 1000 }) };
      insert.run(ids[at], sessionId, type, atMs + at, atMs + at, JSON.stringify({ time, ...data }));
    }
  });
  return ids;
}

export const toolCall = (name: string, input: object, text = '', metadata = {}) => ({
  type: 'tool',
  name,
  state: { status: 'completed', input, content: [{ type: 'text', text }], metadata },
});

/** A new session, or one that exists going on in `script.workspace`. */
export function v2Session(
  home: string,
  script: SessionScript,
  nativeId = `ses_${script.uuid}`,
  project = script.workspace,
) {
  const { workspace, title, atMs } = script;
  const projectId = storeNameOf(`project ${project}`);
  const gitDir = join(rootOf(home), 'snapshot', projectId, storeNameOf(workspace));
  turnOffAutocrlf(home, atMs);
  const snapshots = new SnapshotWriter(gitDir, atMs, { workTree: workspace });
  write(home, (database) =>
    database
      .prepare(
        `insert or ignore into session_v2 (id, project_id, directory, path, title, version, time_created, time_updated)
          values (?, ?, ?, '', ?, '2.2.5', ?, ?)`,
      )
      .run(nativeId, projectId, workspace, title, atMs, atMs),
  );

  /** Makes these changes in the workspace, and gives the row of the step that did. */
  function step(turn: Parameters<SessionBuilder['turn']>[0]) {
    const writes = readWrites(workspace, turn);
    const start = snapshots.snapshot(workspace, turn.atMs);
    for (const { file, after } of writes) writeDated(file, after, turn.atMs + 1000);
    const snapshot = { start, end: snapshots.snapshot(workspace, turn.atMs), files: writes.map(({ path }) => path) };
    const shell = (command: string) => toolCall('shell', { command });
    const calls = writes.map(({ path, before, after }) => {
      if (after === null) return shell(removalCommand(path));
      return toolCall(
        'write',
        { path, content: after.toString() },
        `${before ? 'Wrote' : 'Created'} file successfully`,
      );
    });
    const content = [...(turn.commands ?? []).map(shell), ...calls];
    return {
      type: 'assistant',
      agent: 'build',
      model: { id: 'm', providerID: 'p' },
      content,
      snapshot,
      finish: 'stop',
    };
  }

  const session: SessionBuilder = {
    nativeId,
    turn: async (turn) =>
      addRows(home, nativeId, turn.atMs, { type: 'user', text: turn.prompt }, step(turn), { type: 'idle' })[0] ?? '',
    delete: async () =>
      write(home, (database) => database.prepare('delete from session_v2 where id = ?').run(nativeId)),
  };
  return { ...session, step };
}

export const v2Builder: StoreBuilder = {
  source: 'opencode',
  startSession: async (home, script) => v2Session(home, script),
};

/** OpenCode 2's first start: copies of the old rows under the same ids, without the stored diffs. */
export function migrate(home: string, atMs: number, phase = 'completed'): void {
  const ofPart = (type: string, field: string) =>
    `(select data ->> '${field}' from part where message_id = message.id and data ->> 'type' = '${type}')`;
  write(home, (database) =>
    database.exec(`
      insert into kv values ('migration.v1-v2', '{"phase":"${phase}"}', ${atMs});
      insert into session_v2 (id, project_id, directory, path, title, version, metadata, time_created, time_updated)
        select id, project_id, directory, '', title, version, metadata, time_created, time_updated from session;
      insert into session_message
        select id, session_id, data ->> 'role', rowid, time_created, time_updated, json_object(
          'time', data -> 'time', 'finish', data ->> 'finish', 'text', ${ofPart('text', 'text')},
          'snapshot', json_object('start', ${ofPart('step-start', 'snapshot')}, 'end', ${ofPart('step-finish', 'snapshot')}))
        from message;`),
  );
}
