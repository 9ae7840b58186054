import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../package-files.ts';
import { copyFolder, snapshotFolder, tempFolder } from '../testing/folders.ts';
import { openSqlite } from './sqlite.ts';
import { openStateDb } from './state-db.ts';
import { localTitles } from './state-schema.ts';

function populated() {
  const dataDir = tempFolder();
  const state = openStateDb(dataDir);
  state.insert(localTitles).values({ sessionId: 's', title: 'Mine' }).run();
  state.$client.close();
  mkdirSync(join(dataDir, 'vault'));
  return { dataDir, file: join(dataDir, 'state.db') };
}

/** The migrations of a later version. */
function laterMigrations(statement) {
  const folder = tempFolder();
  copyFolder(packageFile('drizzle', 'state'), folder);
  const listFile = join(folder, 'meta', '_journal.json');
  const list = JSON.parse(readFileSync(listFile, 'utf8'));
  const last = list.entries.at(-1);
  list.entries.push({ ...last, idx: last.idx + 1, when: last.when + 1, tag: 'later' });
  writeFileSync(listFile, JSON.stringify(list));
  writeFileSync(join(folder, 'later.sql'), statement);
  return { folder, backupName: `state.db.format-${last.idx + 1}.bak` };
}

test.each([
  ['is not a database', () => Buffer.from('not a database, but long enough to have been one'.repeat(100))],
  ['is cut short', (bytes) => bytes.subarray(0, 8192)],
  ['has a damaged page', (bytes) => bytes.fill(0xff, 8192, 12_288)],
  ['is empty', () => ''],
])('a state.db that %s is refused and left as it is', (_, damage) => {
  const { dataDir, file } = populated();
  writeFileSync(file, damage(readFileSync(file)));
  const before = snapshotFolder(dataDir);
  expect(() => openStateDb(dataDir)).toThrow(/state\.db is damaged.*Put back a copy/);
  expect(snapshotFolder(dataDir)).toEqual(before);
});

test('a migration is preceded by a backup, and the older version then refuses the file', () => {
  const { dataDir } = populated();
  const { folder, backupName } = laterMigrations('update local_titles set title = upper(title);');
  openStateDb(dataDir).$client.close();
  expect(existsSync(join(dataDir, backupName))).toBe(false);

  const migrated = openStateDb(dataDir, folder);
  expect(migrated.select().from(localTitles).all()).toEqual([{ sessionId: 's', title: 'MINE' }]);
  migrated.$client.close();
  const backup = openSqlite(join(dataDir, backupName));
  expect(backup.prepare('select title from local_titles').pluck().all()).toEqual(['Mine']);
  backup.close();

  const before = snapshotFolder(dataDir);
  expect(() => openStateDb(dataDir)).toThrow(/written by a newer Rewindow.*Update Rewindow/);
  expect(snapshotFolder(dataDir)).toEqual(before);
});

test('a migration that fails leaves the data as it was', () => {
  const { dataDir } = populated();
  const { folder } = laterMigrations('delete from local_titles;--> statement-breakpoint\nnot sql;');
  expect(() => openStateDb(dataDir, folder)).toThrow();
  const state = openStateDb(dataDir);
  expect(state.select().from(localTitles).all()).toHaveLength(1);
  state.$client.close();
});
