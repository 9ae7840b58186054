import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY_MS } from '../../../shared/expiry.ts';
import { openElsewhere } from '../opencode/testing/open-elsewhere.ts';
import { addPart, databaseFile, gitDirOf, runSql } from '../opencode/testing/store-edits.ts';
import { writeDated } from '../support/building.ts';
import { cleanupOf, recorder, sidesOf } from '../testing/outcomes.ts';
import { START_MS } from '../testing/store-home.ts';
import { kilo } from './adapter.ts';
import { kiloBuilder } from './builder.ts';

const recorded = recorder(kilo, kiloBuilder);

test('has a folder, a variable and a command of its own, and a week to live', async () => {
  const machine = { home: '/h', variables: { KILO_DB: 'k.db', OPENCODE_DB: 'o.db' }, platform: 'linux' } as const;
  expect(kilo.locate(machine)).toEqual(['/h/.local/share/kilo']);
  expect(kilo.defaultOptions?.(machine)).toEqual({ database: 'k.db' });
  expect(kilo.resumeCommand?.('ses_1')).toEqual(['kilo', '--session', 'ses_1']);
  const { place } = await recorded({ a: '0' }, { a: '1' });
  renameSync(databaseFile(place), join(place.store.root, 'opencode-beta.db'));
  expect((await place.list()).sessions).toMatchObject([{ expiry: { turnAgeMs: 7 * DAY_MS } }]);
});

test('an expired turn’s hunks stand for a file only where the result has the patch’s hash', async () => {
  const rest = 'line\r\n\r\n'.repeat(10);
  const { place, id } = await recorded(
    { long: `0\r\n${rest}`, short: '0\n\n' },
    { long: `1\r\n${rest}`, short: '1\n\n', added: 'new' },
  );
  rmSync(join(gitDirOf(place), 'objects'), { recursive: true });
  const logged = (...texts: string[]) => texts.map((text) => `${text} (from-log-text)`);
  expect((await sidesOf(place, id)).long).toEqual(logged(`0\r\n${rest}`, `1\r\n${rest}`));

  for (const name of ['long', 'short', 'added']) writeFileSync(join(place.workspace, name), `1\r\n${rest}edited`);
  runSql(place, "delete from part where data ->> 'type' = 'tool'");
  const sides = await sidesOf(place, id);
  expect(sides.long?.map((side) => side.split(' ')[0])).toEqual(['unknown', 'unknown']);
  expect(sides).toMatchObject({ short: logged('0\n\n', '1\n\n'), added: logged('absent', 'new') });
});

test('objects that it has only borrowed are found in a copy of the store', async () => {
  const { place, id } = await recorded({ a: '0' }, { a: '1' });
  const gitDir = gitDirOf(place);
  renameSync(join(gitDir, 'objects'), join(gitDir, 'seed-objects'));
  mkdirSync(join(gitDir, 'objects', 'info'), { recursive: true });
  writeFileSync(join(gitDir, 'objects', 'info', 'alternates'), `${join(place.home, 'before', 'seed-objects')}\n`);
  expect(await sidesOf(place, id)).toEqual({ a: ['0', '1'] });
});

test('its own tools are no outside effect, and a background process is a command', async () => {
  const { place, id } = await recorded({ a: '0' }, { a: '1' });
  for (const tool of ['suggest', 'background_process', 'github_create_issue'])
    addPart(place, { type: 'tool', tool, state: { status: 'completed', input: { command: 'npm start' } } });
  expect((await place.scan(id)).scan.turns).toMatchObject([
    { commands: ['npm start'], outsideTools: ['github_create_issue'] },
  ]);
});

test('a deleted session’s caches go at once, and its store once Kilo is closed', async () => {
  const { place, id, session } = await recorded({ a: '0' }, { a: '1' });
  const caches = ['session_diff', 'session_diff_base'].map((name) =>
    join(place.store.root, 'storage', name, `${id}.json`),
  );
  for (const file of caches) writeDated(file, '[]', START_MS);
  expect((await cleanupOf(kilo, place)).paths).toEqual([]);
  await session.delete();
  const stop = await openElsewhere(databaseFile(place));
  expect(await cleanupOf(kilo, place)).toEqual({ paths: caches, kept: ['agent-running'] });
  await stop();
  expect((await cleanupOf(kilo, place)).paths).toEqual([gitDirOf(place), ...caches]);
});

test('version 8 is named as newer, and never cleaned', async () => {
  const { place } = await recorded({ a: '0' }, { a: '1' });
  writeDated(join(place.store.root, 'storage', 'session_diff', 'ses_gone.json'), '[]', START_MS);
  runSql(place, "update session set version = '8.0.0'");
  expect((await place.list()).problems).toMatchObject([
    { code: 'unknown-format', detail: expect.stringContaining('Kilo 8.0.0') },
  ]);
  expect(await cleanupOf(kilo, place)).toEqual({ paths: [], kept: ['unsupported'] });
});
