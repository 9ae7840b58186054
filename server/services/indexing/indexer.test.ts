import { readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { countCheckpoints, getCheckpoint, listCheckpoints, listSessions } from '../../../shared/api/history.ts';
import { putRoots } from '../../../shared/api/roots.ts';
import { listProblems, listStores } from '../../../shared/api/status.ts';
import { copyFolder, snapshotFolder, tempFolder } from '../../testing/folders.ts';
import { runningApp, testHome } from '../../testing/running-app.ts';

const turn = (n) => ({ prompt: `Step ${n}`, writes: { 'a.txt': `${n}\n` } });

async function homeWithHistory() {
  const place = testHome({ 'a.txt': '0\n' });
  const { session } = await place.record('claude-code', 'Cart', [turn(1), turn(2)]);
  await place.record('dsh-dock', '报表', [turn(3)]);
  return { ...place, session };
}

async function everything(app) {
  const checkpoints = await app.api.all(listCheckpoints);
  const changes = [];
  for (const { id, prompt } of checkpoints) changes.push([id, prompt, await app.texts(id)]);
  return { sessions: (await app.api.all(listSessions)).map(({ id, title }) => [id, title]), changes };
}

describe('indexing', () => {
  it('lists sessions newest first, in pages, and browsing writes nothing', async () => {
    const place = await homeWithHistory();
    const untouched = snapshotFolder(place.home);
    const app = await runningApp(place);
    const first = await app.api.call(listSessions, { query: { limit: 1 } });
    const second = await app.api.call(listSessions, { query: { limit: 1, cursor: first.nextCursor } });

    expect([first.items[0].title, second.items[0].title, second.nextCursor]).toEqual(['报表', 'Cart', null]);
    expect((await everything(app)).changes.map((change) => change.slice(1))).toEqual(
      [3, 2, 1].map((n) => [`Step ${n}`, { 'a.txt': [`${n - 1}\n`, `${n}\n`] }]),
    );
    expect(await app.api.call(countCheckpoints)).toMatchObject({ all: 3, active: 3, pinned: 0 });
    expect(snapshotFolder(place.home)).toEqual(untouched);
  });

  it('forgets a store that is removed in the middle of a scan', async () => {
    const place = testHome();
    const app = await runningApp(place);
    for (let n = 0; n < 120; n++) await place.record('claude-code', `Session ${n}`, [turn(n)]);
    const unsubscribe = app.services.events.subscribe(({ topic }) => {
      if (topic === 'history') rmSync(join(place.home, '.claude'), { recursive: true, force: true });
    });
    await app.rescan();
    unsubscribe();
    expect(await app.rescan()).toMatchObject({ indexing: false, sessionCount: 0, checkpointCount: 0, problemCount: 0 });
  });

  it('calls nothing deleted while a folder is a link to a disk that is not mounted', async () => {
    const place = await homeWithHistory();
    const app = await runningApp(place);
    const projects = join(place.home, '.claude', 'projects');
    renameSync(projects, join(place.home, 'unmounted'));
    symlinkSync(join(place.home, 'mount-point'), projects, 'junction');
    await app.rescan();

    expect(await app.session('Cart')).toMatchObject({ state: 'live', checkpointCount: 2 });
    expect((await app.api.call(listStores)).items).toContainEqual(
      expect.objectContaining({ source: 'claude-code', health: 'partial' }),
    );
    expect((await app.api.all(listProblems)).map(({ file }) => file)).toContain(projects);
  });
});

describe('index.db', () => {
  const PAGE = 16_384;
  it.each([
    ['kept', () => {}],
    ['removed', (file) => rmSync(file)],
    ['not a database', (file) => writeFileSync(file, 'not a database'.repeat(500))],
    ['cut short', (file) => writeFileSync(file, readFileSync(file).subarray(0, 5 * PAGE))],
  ])('gives the same ids and bytes when it is %s', async (_, damage) => {
    const place = await homeWithHistory();
    const first = await runningApp(place);
    const before = await everything(first);
    await first.close();
    damage(join(place.dataDir, 'index.db'));
    expect(await everything(await runningApp(place))).toEqual(before);
  });

  it.each(['sessions', 'checkpoints', 'resolutions'])('is rebuilt when only a page of %s is damaged', async (table) => {
    const place = await homeWithHistory();
    const first = await runningApp(place);
    const before = await everything(first);
    const { rootpage } = first.services.index.$client
      .prepare('select rootpage from sqlite_schema where name = ?')
      .get(table);
    await first.close();
    const file = join(place.dataDir, 'index.db');
    writeFileSync(file, readFileSync(file).fill(0xab, (rootpage - 1) * PAGE, rootpage * PAGE));

    const app = await runningApp(place);
    expect(await everything(app)).toEqual(before);
    expect(app.services.index.$client.pragma('integrity_check', { simple: true })).toBe('ok');
  });
});

describe('further roots', () => {
  it('reads a copy from another machine through a path mapping, until it is removed', async () => {
    const other = await homeWithHistory();
    const copy = join(tempFolder(), '另一台 machine');
    copyFolder(other.home, copy, { preserveTimestamps: true });
    const place = testHome();
    const app = await runningApp(place);
    const pathMap = [{ from: other.home, to: copy }];
    await app.api.call(putRoots, { body: { roots: [{ path: ` "${copy}" `, source: null, pathMap, options: {} }] } });

    const [{ id }] = await app.timeline('Cart');
    expect((await app.session('Cart')).workspace).toBe(join(copy, 'projects', 'shop'));
    expect((await app.api.call(getCheckpoint, { params: { id } })).files[0].path).toBe(
      join(copy, 'projects', 'shop', 'a.txt'),
    );
    await app.api.call(putRoots, { body: { roots: [] } });
    expect(await app.api.all(listSessions)).toEqual([]);
  });

  it.each([
    ['relative/folder', 'is not a full path'],
    ['~/missing', 'There is no folder at'],
  ])('refuses %s', async (path, message) => {
    const app = await runningApp(testHome());
    const roots = [{ path, source: null, pathMap: [], options: {} }];
    await expect(app.api.call(putRoots, { body: { roots } })).rejects.toThrow(message);
  });
});
