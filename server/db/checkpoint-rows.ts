import type { Statement } from 'better-sqlite3';
import { searchTextOf } from '../domain/search-terms.ts';
import type { Turn } from '../domain/turn.ts';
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
  startedAtMs: number;
  vaultOnly: 0 | 1;
}

export interface TurnTotals {
  checkpointCount: number;
  lastNumber: number;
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
    | 'replaceText'
    | 'setPaths'
    | 'recount',
    Statement
  >;

  constructor({ $client: client }: IndexDb) {
    this.statements = {
      insert: client.prepare(`
        insert into checkpoints (key, id, session_id, native_id, number, digest, lineage, started_at_ms, store_status,
          status, flagged, cleaned, remnant, snapshotted, stand_in, vault_only, store_inherited, inherited, command_count, change_number,
          file_count, paths, prompt, turn)
        values (${Array(24).fill('?')}) on conflict (key) do nothing`),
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
      recount: client.prepare(`
        update sessions set checkpoint_count = @checkpointCount, inherited_count = @inheritedCount,
          changed_count = @changedCount, pinned_count = @pinnedCount where id = @id`),
      setPaths: client.prepare('update checkpoints set paths = ? where key = ?'),
      stamps: client.prepare(`
        select key, id, number, digest, started_at_ms as startedAtMs, vault_only as vaultOnly
        from checkpoints where session_id = ? order by number`),
      totals: client.prepare(`
        select count(*) as checkpointCount, coalesce(max(number), 0) as lastNumber,
          total(inherited) as inheritedCount, total(file_count > 0) as changedCount,
          total(command_count) as commandCount, total(flagged or pinned) as pinnedCount,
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

  /** Brings a session's counts in line with its checkpoint rows. */
  recount(id: string): void {
    this.statements.recount.run({ ...this.totals(id), id });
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
    const added = checkpoints.map((checkpoint) => ({ key: this.insert(checkpoint), row: checkpoint.row }));
    for (const { key, row } of added) this.link(key, row.localPaths);
    // FTS5 writes out a segment each time a rowid goes down.
    for (const { key, row } of added.sort((a, b) => a.key - b.key)) this.statements.text.run(key, row.searchText);
  }

  /** Makes search and file histories follow a turn whose files turn out not to be those that its scan named. */
  setPaths({ scan: { key }, session, prompt, commands, namedPaths }: Turn, paths: string[]): void {
    const named = new Set(namedPaths);
    const added = paths.filter((path) => !named.has(path));
    const isAsScanned = added.length === 0 && paths.length === named.size && session.store?.pathMap.length === 0;
    this.statements.setPaths.run(isAsScanned ? null : JSON.stringify(paths), key);
    if (added.length === 0) return;
    this.link(key, added);
    this.statements.replaceText.run(key, searchTextOf([prompt, ...paths, ...commands]));
  }

  private link(key: number, paths: string[]): void {
    const { findPath, addPath, link } = this.statements;
    for (const path of paths) link.run(key, findPath.get(path) ?? addPath.run(path).lastInsertRowid);
  }

  private insert({ row, sessionId, number, vaultOnly }: NewCheckpoint): number {
    const flags = [
      row.flagged,
      row.cleaned,
      row.remnant,
      row.snapshotted,
      row.standIn,
      vaultOnly,
      row.inherited,
      row.inherited,
    ].map(Number);
    const names = [row.id, sessionId, row.nativeId, number, row.digest, row.lineage, row.startedAtMs];
    const counts = [row.commandCount, row.changeNumber, row.localPaths.length];
    const values = [...names, row.status, row.status, ...flags, ...counts, row.paths];
    const nearest = keyNear(row.startedAtMs);
    // The search for a free key widens, so thousands of turns in one second stay cheap.
    for (let spread = 1; ; spread *= 2) {
      const key = nearest + Math.floor(Math.random() * spread);
      if (this.statements.insert.run(key, values, row.prompt, row.turn).changes > 0) return key;
    }
  }
}
