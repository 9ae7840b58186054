import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { editByHand, minute, planOf, sessionScript } from '../../dsh/testing/plans.ts';
import { sidesOf } from '../../testing/outcomes.ts';
import { type StoreHome, storeHome } from '../../testing/store-home.ts';
import { dshRewind } from '../adapter.ts';
import { dshRewindBuilder } from '../builder.ts';
import { DATABASE_OPTION, tableFile } from '../records.ts';
import { type RewindSetup, RewindWriter } from '../rewind-writer.ts';

type Changes = Record<string, string | null>;

export async function recorded(setup: RewindSetup = {}, files: Record<string, string> = { a: 'a0', b: 'b0' }) {
  const place = storeHome(dshRewind, dshRewindBuilder, files);
  const start = (name: string, atMinute: number, more?: RewindSetup) =>
    RewindWriter.start(place.home, sessionScript(place, name, atMinute), { ...setup, ...more });
  const writer = await start('first', 0);
  const id = writer.nativeId;
  return {
    place,
    writer,
    id,
    start,
    table: tableFile(place.store.root),
    edit: (atMinute: number, writes: Changes = {}, by = writer) =>
      by.turn({ prompt: 'Edit', atMs: minute(atMinute), writes }),
    /** A turn whose command makes the changes. */
    shell(atMinute: number, command: string, changes: Changes, ending = 'completed') {
      const act = () => {
        for (const [path, text] of Object.entries(changes)) editByHand(place, path, text, atMinute);
      };
      writer.turn({ prompt: 'Run', atMs: minute(atMinute), commands: [command] }, { ending, act });
    },
    sides: (turnIndex: number) => sidesOf(place, id, turnIndex),
    scan: async () => (await place.scan(id)).scan,
    folders: (...indexes: number[]) => indexes.map((index) => writer.copyFolder(writer.refs[index] ?? '')),
    plan: (turns?: number[]) =>
      planOf(
        dshRewind,
        place,
        [id],
        turns?.map((turn) => `${id}:${turn}`),
      ),
  };
}

/** Moves the records to a database that stays open, with its changes still in the write-ahead log. */
export function switchToSqlite({ home, store }: StoreHome): Database.Database {
  const file = join(home, '存储 dsh.db');
  const database = new Database(file);
  database.pragma('journal_mode = wal');
  database.exec(`create table units (name, version); insert into units values ('checkpoints', 2);
    create table u_checkpoints_checkpoints (key, value)`);
  for (const [key, record] of Object.entries(
    JSON.parse(readFileSync(tableFile(store.root), 'utf8')).tables.checkpoints,
  )) {
    database.prepare('insert into u_checkpoints_checkpoints values (?, ?)').run(key, JSON.stringify(record));
  }
  rmSync(tableFile(store.root));
  store.options[DATABASE_OPTION] = ` "${file}"`;
  return database;
}
