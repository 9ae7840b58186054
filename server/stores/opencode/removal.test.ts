import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { SnapshotWriter } from '../../git/snapshot-writer.ts';
import { tempFolder } from '../../testing/folders.ts';
import { setFileTime, writeDated } from '../support/building.ts';
import { cleanupOf, recorder } from '../testing/outcomes.ts';
import { START_MS, type StoreHome } from '../testing/store-home.ts';
import { openCode } from './adapter.ts';
import { openCodeBuilder } from './builder.ts';
import { storeNameOf } from './snapshot-stores.ts';
import { openElsewhere } from './testing/open-elsewhere.ts';
import { addPart, databaseFile, downgrade, gitDirOf, runSql } from './testing/store-edits.ts';
import { addRows, v2Builder } from './testing/v2-store.ts';

const recorded = () => recorder(openCode, openCodeBuilder)({ a: '0' }, { a: '1' });
const NOTHING = { paths: [], kept: [] };

/** A store that no session leads to by its folder, with one tree in it. */
function strayStore(place: StoreHome, workTree = join(place.home, 'elsewhere')) {
  const folder = tempFolder();
  writeFileSync(join(folder, 'file'), workTree);
  const gitDir = join(place.store.root, 'snapshot', 'global', storeNameOf(workTree));
  return { gitDir, tree: new SnapshotWriter(gitDir, START_MS, { workTree }).snapshot(folder, START_MS) };
}

afterEach(() => vi.unstubAllEnvs());

test('a live session keeps its store, even when it is chosen or archived; a deleted one frees it whole', async () => {
  const { place, id, session } = await recorded();
  runSql(place, 'update session set time_archived = 1');
  expect(await cleanupOf(openCode, place, [id])).toEqual({ paths: [], kept: ['unsupported'] });
  await session.delete();
  expect(await cleanupOf(openCode, place)).toEqual({ paths: [gitDirOf(place)], kept: [] });
  writeFileSync(join(gitDirOf(place), 'index.lock'), '');
  expect(await cleanupOf(openCode, place)).toEqual({ paths: [], kept: ['recent'] });
});

test.each<[string, (place: StoreHome, tree: string) => void]>([
  ['a step', (place, snapshot) => addPart(place, { type: 'step-start', snapshot })],
  ['a patch', (place, hash) => addPart(place, { type: 'patch', hash })],
  ['an undo', (place, snapshot) => runSql(place, 'update session set revert = ?', JSON.stringify({ snapshot }))],
])('a tree that %s names keeps whichever store has it', async (_, name) => {
  const { place } = await recorded();
  const { gitDir, tree } = strayStore(place);
  expect((await cleanupOf(openCode, place)).paths).toEqual([gitDir]);
  name(place, tree);
  expect(await cleanupOf(openCode, place)).toEqual(NOTHING);
});

test('a store of the home folder belongs to no session below it', async () => {
  const { place, id } = await recorded();
  const { gitDir } = strayStore(place, place.home);
  const { claim } = await openCode.usage.classify(place.store);
  expect(claim(join(gitDir, 'HEAD'))).toEqual({ category: 'checkpoints', owners: [], workspace: place.home });
  expect(claim(join(gitDirOf(place), 'HEAD'))?.owners).toEqual([id]);
  expect((await cleanupOf(openCode, place)).paths).toEqual([gitDir]);
});

test('a session keeps its own store when git finds none of its trees there', async () => {
  const { place } = await recorded();
  renameSync(join(gitDirOf(place), 'objects'), join(place.home, 'unmounted'));
  mkdirSync(join(gitDirOf(place), 'objects'));
  expect(await cleanupOf(openCode, place)).toEqual(NOTHING);
});

test('temporary packs are a category of their own, and go after a day', async () => {
  const { place } = await recorded();
  const [stale = '', fresh = '', real = ''] = ['tmp_pack_old', 'tmp_pack_new', 'pack-1.keep'].map((name) =>
    join(gitDirOf(place), 'objects', 'pack', name),
  );
  for (const file of [stale, real]) writeDated(file, 'x', START_MS);
  writeFileSync(fresh, 'x');
  expect((await openCode.usage.classify(place.store)).claim(stale)).toMatchObject({
    category: 'temporary',
    owners: [],
  });
  expect(await cleanupOf(openCode, place)).toEqual({ paths: [stale], kept: ['recent'] });
});

test('a flat store stays for its JSON session, and then goes without the stores inside it', async () => {
  const { place } = await recorded();
  const flat = downgrade(place);
  await (await place.startSession('Newer')).turn({ prompt: 'Go on', atMs: START_MS, writes: { a: '2' } });
  expect(await cleanupOf(openCode, place)).toEqual(NOTHING);
  // The newer session began at the older one's last tree, which the flat store has too.
  rmSync(join(flat, 'objects'), { recursive: true });
  mkdirSync(join(flat, 'objects'));
  setFileTime(join(flat, 'objects'), START_MS);
  rmSync(join(place.store.root, 'storage', 'session'), { recursive: true });
  const { paths } = await cleanupOf(openCode, place);
  expect(paths.map((path) => basename(path))).toEqual(['config', 'objects', 'refs', 'HEAD']);
  expect(dirname(gitDirOf(place))).toBe(flat);
});

test('only the diff caches of deleted sessions go', async () => {
  const { place, id } = await recorded();
  const [own = '', orphan = ''] = [id, 'ses_gone'].map((name) =>
    join(place.store.root, 'storage/session_diff', `${name}.json`),
  );
  for (const file of [own, orphan]) writeDated(file, '[]', START_MS);
  expect((await cleanupOf(openCode, place)).paths).toEqual([orphan]);
});

test.each<[string, (place: StoreHome) => unknown]>([
  ['a torn row', (place) => addPart(place, '{"type":"step-st')],
  [
    'another channel’s damaged database',
    (place) => writeFileSync(join(place.store.root, 'opencode-dev.db'), 'x'.repeat(999)),
  ],
  [
    'a damaged JSON session',
    (place) => writeDated(join(place.store.root, 'storage/session/p/ses_1.json'), '{', START_MS),
  ],
  [
    'JSON sessions that cannot be listed',
    (place) => writeDated(join(place.store.root, 'storage/session'), '', START_MS),
  ],
  ['a missing database beside JSON sessions', (place) => downgrade(place)],
  ['no git', () => vi.stubEnv('PATH', tempFolder())],
])('with %s, no store is called unused', async (_, damage) => {
  const { place } = await recorded();
  strayStore(place);
  damage(place);
  expect(await cleanupOf(openCode, place)).toEqual({ paths: [], kept: ['unreadable'] });
});

test.each([
  ['a session of a later major version', ["update session set version = '3.0.1'"]],
  ['a later table of sessions', ['create table session_v3 (id text)']],
  ['none of the known tables', ['alter table session rename to thread']],
  ['the turns of a preview', ['create table session_message (id text)', "insert into session_message values ('m')"]],
])('a database with %s is named as newer, and nothing is cleaned', async (_, statements) => {
  const { place } = await recorded();
  strayStore(place);
  writeDated(join(gitDirOf(place), 'objects', 'pack', 'tmp_pack_old'), 'x', START_MS);
  for (const statement of statements) runSql(place, statement);
  expect((await place.list()).problems).toMatchObject([
    { code: 'unknown-format', detail: expect.stringContaining('newer') },
  ]);
  expect(await cleanupOf(openCode, place)).toEqual({ paths: [], kept: ['unsupported'] });
});

describe('OpenCode 2', () => {
  const recorded = () => recorder(openCode, v2Builder)({ a: '0' }, { a: '1' });

  test.each<[string, (place: StoreHome, id: string, tree: string) => unknown, string[]]>([
    ['a step', (place, id, end) => addRows(place.home, id, START_MS, { type: 'assistant', snapshot: { end } }), []],
    [
      'an undo',
      (place, _, snapshot) => runSql(place, 'update session_v2 set revert = ?', JSON.stringify({ snapshot })),
      [],
    ],
    ['an unknown row', (place, id) => addRows(place.home, id, START_MS, { type: 'weather' }), ['unsupported']],
  ])('keeps a store whose tree %s may name', async (_, name, kept) => {
    const { place, id } = await recorded();
    const { gitDir, tree } = strayStore(place);
    expect((await cleanupOf(openCode, place)).paths).toEqual([gitDir]);
    name(place, id, tree);
    expect(await cleanupOf(openCode, place)).toEqual({ paths: [], kept });
  });

  test('keeps an unused store while it runs', async () => {
    const { place, session } = await recorded();
    await session.delete();
    const stop = await openElsewhere(databaseFile(place));
    expect(await cleanupOf(openCode, place)).toEqual({ paths: [], kept: ['agent-running'] });
    await stop();
    expect(await cleanupOf(openCode, place)).toEqual({ paths: [gitDirOf(place)], kept: [] });
  });
});
