import type { Statement } from 'better-sqlite3';
import type { IndexDb } from './index-db.ts';
import type { TurnRow } from './turn-row.ts';

export interface NewCheckpoint {
  row: TurnRow;
  sessionId: string;
  number: number;
  vaultOnly: boolean;
}

export interface CheckpointStamp {
  key: number;
  id: string;
  number: number;
  digest: number;
  vaultOnly: 0 | 1;
}

export interface TurnTotals {
  checkpointCount: number;
  inheritedCount: number;
  changedCount: number;
  commandCount: number;
  pinnedCount: number;
  firstPrompt: string | null;
}

const KEYS_PER_SECOND = 4;

/** The lowest key that a turn which began at this time can have. */
export const keyNear = (atMs: number): number =>
  Math.min(Math.max(1, Math.floor((atMs / 1000) * KEYS_PER_SECOND)), 2 ** 48);

/** The statements that run once per turn while indexing. They are plain SQL because they are the hot path. */
export class CheckpointRows {
  private readonly statements: Record<
    | 'insert'
    | 'text'
    | 'findPath'
    | 'addPath'
    | 'link'
    | 'remove'
    | 'renumber'
    | 'stamps'
    | 'totals'
    | 'fillPrompt'
    | 'replaceText',
    Statement
  >;

  constructor({ $client: client }: IndexDb) {
    this.statements = {
      insert: client.prepare(`
        insert into checkpoints (key, id, session_id, number, digest, lineage, started_at_ms, store_status, status,
          store_pinned, vault_only, store_inherited, inherited, command_count, change_number, file_count, prompt, turn)
        values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) on conflict (key) do nothing`),
      text: client.prepare('insert into checkpoint_text (rowid, text) values (?, ?)'),
      findPath: client.prepare('select id from paths where path = ?').pluck(),
      addPath: client.prepare('insert into paths (path) values (?)'),
      link: client.prepare('insert or ignore into checkpoint_paths (checkpoint_key, path_id) values (?, ?)'),
      remove: client.prepare('delete from checkpoints where key = ?'),
      renumber: client.prepare('update checkpoints set number = ? where key = ?'),
      fillPrompt: client
        .prepare("update checkpoints set prompt = ? where id = ? and prompt = '' returning key")
        .pluck(),
      replaceText: client.prepare('insert or replace into checkpoint_text (rowid, text) values (?, ?)'),
      stamps: client.prepare(
        'select key, id, number, digest, vault_only as vaultOnly from checkpoints where session_id = ? order by number',
      ),
      totals: client.prepare(`
        select count(*) as checkpointCount, total(inherited) as inheritedCount, total(file_count > 0) as changedCount,
          total(command_count) as commandCount, total(store_pinned or copied) as pinnedCount,
          (select substr(prompt, 1, 200) from checkpoints where session_id = @id and prompt != '' order by number) as firstPrompt
        from checkpoints where session_id = @id`),
    };
  }

  stamps(sessionId: string): CheckpointStamp[] {
    return this.statements.stamps.all(sessionId) as CheckpointStamp[];
  }

  totals(sessionId: string): TurnTotals {
    return this.statements.totals.get({ id: sessionId }) as TurnTotals;
  }

  remove(key: number): void {
    this.statements.remove.run(key);
  }

  renumber(key: number, number: number): void {
    this.statements.renumber.run(number, key);
  }

  /** For a turn that its store still lists, but whose conversation is gone. */
  fillPrompt({ id, prompt, searchText }: TurnRow): void {
    const key = prompt && this.statements.fillPrompt.get(prompt, id);
    if (key) this.statements.replaceText.run(key, searchText);
  }

  add(checkpoints: readonly NewCheckpoint[]): void {
    const { findPath, addPath, link, text } = this.statements;
    const added = checkpoints.map((checkpoint) => ({ key: this.insert(checkpoint), row: checkpoint.row }));
    for (const { key, row } of added) {
      for (const path of row.localPaths) link.run(key, findPath.get(path) ?? addPath.run(path).lastInsertRowid);
    }
    // FTS5 writes out a segment each time a rowid goes down.
    for (const { key, row } of added.sort((a, b) => a.key - b.key)) text.run(key, row.searchText);
  }

  private insert({ row, sessionId, number, vaultOnly }: NewCheckpoint): number {
    const paths = row.localPaths.length;
    const inherited = Number(row.inherited);
    const values = [row.id, sessionId, number, row.digest, row.lineage, row.startedAtMs, row.status, row.status];
    values.push(Number(row.pinned), Number(vaultOnly), inherited, inherited, row.commandCount, row.changeNumber, paths);
    const nearest = keyNear(row.startedAtMs);
    // The search for a free key widens, so thousands of turns in one second stay cheap.
    for (let spread = 1; ; spread *= 2) {
      const key = nearest + Math.floor(Math.random() * spread);
      if (this.statements.insert.run(key, values, row.prompt, row.turn).changes > 0) return key;
    }
  }
}
