import { randomUUID } from 'node:crypto';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { adoptVault, runCheckup } from '../../shared/api/checkup.ts';
import { listSessions } from '../../shared/api/history.ts';
import { listPins, pinCheckpoint, pinExpiring, pinSession, unpinCheckpoint } from '../../shared/api/pins.ts';
import { listHeld, putHeld } from '../../shared/api/plans.ts';
import { putRoots } from '../../shared/api/roots.ts';
import { search } from '../../shared/api/search.ts';
import { claimDataFolder } from '../files/data-folder.ts';
import { actions } from '../services/operations/testing/scene.ts';
import { restoring } from '../services/restore/testing/restoring.ts';
import { DockWriter } from '../stores/dsh-dock/dock-writer.ts';
import { snapshotFolder, tempFolder } from '../testing/folders.ts';
import { putFile } from '../testing/git-user.ts';
import { runningApp, testHome } from '../testing/running-app.ts';
import { unheld } from './holds.ts';

/** Whether any file of the data folder has this text, as it is or gzipped. */
function holdsInClear({ dataDir }, text) {
  return Object.keys(snapshotFolder(dataDir)).some((name) => {
    const bytes = name === 'lock' ? Buffer.alloc(0) : readFileSync(join(dataDir, name));
    return (name.endsWith('.gz') ? gunzipSync(bytes) : bytes).includes(text);
  });
}

async function pinnedWork(number = 1) {
  const place = testHome({ 'a.txt': 'text 0\n' });
  await place.record(
    'claude-code',
    'Work',
    [1, 2, 3, 4].map((n) => ({ prompt: `Step ${n}`, writes: { 'a.txt': `text ${n}\n` } })),
  );
  const app = await restoring(place);
  const id = await app.idOf(number);
  await app.api.call(pinCheckpoint, { params: { id } });
  return { place, app, id };
}

const errorsOf = async ({ api }) => (await api.call(runCheckup)).findings.filter(({ level }) => level === 'error');

test('exactly the objects that no hold names are collected', () => {
  const ids = fc.array(fc.constantFrom(...'abcdef'));
  fc.assert(
    fc.property(ids, fc.array(ids), (present, named) => {
      const objects = [...present, null].map((contentId) => ({ file: '', contentId, sizeBytes: 1 }));
      const gone = unheld(
        objects,
        named.map((contentIds) => ({ by: 'pin', id: '', contentIds })),
      );
      expect(gone.map(({ contentId }) => contentId)).toEqual([
        ...present.filter((id) => !named.flat().includes(id)),
        null,
      ]);
    }),
  );
});

test('a restore keeps only the files of its plan, until it is released and the trash is emptied', async () => {
  const place = testHome({ 'a.txt': 'plain before\n', '.env': 'KEY=earlier\n' });
  await place.record('claude-code', 'Work', [
    { prompt: 'Both', writes: { 'a.txt': 'plain after\n', '.env': 'KEY=later\n' } },
  ]);
  const app = await restoring(place);
  const restore = await app.run('restore-files', 1, { side: 'before', paths: ['a.txt'] });
  const held = () => ['plain before', 'plain after', 'KEY='].map((text) => holdsInClear(place, text));
  const empty = () => actions(app).run({ kind: 'empty-trash' });
  const again = await app.takeBack(restore);
  await empty();
  expect(held()).toEqual([true, true, false]);
  expect(await app.api.all(listHeld)).toMatchObject([{ id: restore, released: false }]);

  await app.api.call(putHeld, { body: { released: true } });
  await app.api.call(putHeld, { body: { released: false, operationIds: [again] } });
  await empty();
  expect(held()).toEqual([true, true, false]);
  const { totalBytes } = await app.api.call(putHeld, { body: { released: true, operationIds: [restore] } });
  expect((await empty()).operation.sizeBytes).toBe(totalBytes);
  expect([held(), await app.api.all(listHeld), await errorsOf(app)]).toEqual([[false, false, false], [], []]);
  await expect(app.takeBack(again)).rejects.toMatchObject({ code: 'not_undoable' });
});

test('what an agent encrypted reaches the data folder in the clear only by choice', async () => {
  const place = testHome({ 'a.txt': 'hidden before\n' });
  const script = { uuid: randomUUID(), title: 'Work', workspace: place.workspace, atMs: place.tick() };
  const dock = await DockWriter.start(place.home, script, { key: Buffer.alloc(32, 7) });
  dock.turn({ prompt: 'Edit', atMs: place.tick(), writes: { 'a.txt': 'hidden after\n' } });
  const app = await restoring(place);
  const [{ id, sessionId }] = await app.timeline('Work');
  await expect(app.api.call(pinCheckpoint, { params: { id } })).rejects.toMatchObject({ code: 'confirmation_needed' });
  await expect(app.api.call(pinSession, { params: { id: sessionId } })).rejects.toMatchObject({
    code: 'confirmation_needed',
  });
  await app.api.call(pinExpiring);
  await app.takeBack(await app.takeBack(await app.run('undo', 1)));
  expect([app.read('a.txt'), holdsInClear(place, 'hidden'), await errorsOf(app)]).toEqual([
    'hidden before\n',
    false,
    [],
  ]);

  await app.api.call(pinCheckpoint, { params: { id }, body: { encrypted: 'copy' } });
  expect([holdsInClear(place, 'hidden before'), holdsInClear(place, 'hidden after')]).toEqual([true, true]);
});

test.each([false, true])('a pin follows a project that moves, twice (store gone: %s)', async (storeGone) => {
  const { place, app, id } = await pinnedWork(4);
  if (storeGone) rmSync(join(place.home, '.claude'), { recursive: true });
  let from = place.workspace;
  for (const to of [join(tempFolder(), 'first'), join(tempFolder(), 'second')]) {
    renameSync(from, to);
    from = to;
    const pathMap = [{ from: place.workspace, to }];
    await app.api.call(putRoots, { body: { roots: [{ path: place.home, source: null, pathMap, options: {} }] } });
    await app.api.call(pinCheckpoint, { params: { id } });
    expect(await app.texts(id)).toEqual({ 'a.txt': ['text 3\n', 'text 4\n'] });
    expect(await app.api.all(search, { query: { q: join(to, 'a.txt') } })).toContainEqual(
      expect.objectContaining({ checkpointId: id }),
    );
  }
  await app.run('undo', 0, { checkpointId: id });
  expect(readFileSync(join(from, 'a.txt'), 'utf8')).toBe('text 3\n');
});

test('a pin keeps its id through another spelling of the home, and its number without its store', async () => {
  const { place, app, id } = await pinnedWork(3);
  await app.close();
  const home = join(tempFolder(), 'link');
  symlinkSync(place.home, home, 'junction');
  const linked = await runningApp({ ...place, home });
  expect(await linked.api.all(listSessions)).toMatchObject([{ state: 'live', checkpointCount: 4 }]);
  rmSync(join(place.home, '.claude'), { recursive: true });
  await linked.rescan();
  expect(await linked.api.all(listPins)).toMatchObject([{ id, number: 3, prompt: 'Step 3' }]);
  // Turn 4 is gone, so going back past it is no longer known to be whole.
  const rewind = await actions(linked).plan({ kind: 'rewind', checkpointId: id });
  expect(rewind.restore.verdict.gaps).toEqual([{ reason: 'record-missing', turnNumber: 4 }]);
});

test('a pin from a folder that is no longer read is not called deleted', async () => {
  const [place, other] = [testHome(), testHome()];
  await other.record('claude-code', 'Work', [{ prompt: 'One', writes: { 'a.txt': '1\n' } }]);
  const app = await runningApp(place);
  await app.api.call(putRoots, { body: { roots: [{ path: other.home, source: null, pathMap: [], options: {} }] } });
  await app.api.call(pinSession, { params: { id: (await app.session('Work')).id } });
  await app.api.call(putRoots, { body: { roots: [] } });
  expect(await app.session('Work')).toMatchObject({ state: 'archived', deletedBecause: 'not-read' });
});

test('undoing an unpin brings its words back to a pin made since, or says why not', async () => {
  const { app, id } = await pinnedWork();
  const params = { id };
  await app.api.call(pinCheckpoint, { params, body: { name: 'Good', note: 'Tests pass' } });
  const { outcome } = await app.api.call(unpinCheckpoint, { params });
  await app.api.call(pinCheckpoint, { params, body: { name: 'Other' } });
  await expect(app.takeBack(outcome.operationId)).rejects.toThrow(/another name.*"Good"/);
  await app.api.call(pinCheckpoint, { params, body: { name: '' } });
  await app.takeBack(outcome.operationId);
  expect(await app.api.all(listPins)).toMatchObject([{ name: 'Good', note: 'Tests pass' }]);
});

test("a folder with anyone else's files is refused untouched, and what they add to ours stays", async () => {
  const foreign = tempFolder();
  for (const name of ['vault/notes.md', 'trash/draft.md', 'token']) putFile(foreign, name, 'mine');
  const before = snapshotFolder(foreign);
  expect(() => claimDataFolder(foreign)).toThrow(/not Rewindow's/);
  expect(snapshotFolder(foreign)).toEqual(before);

  const { place, app } = await pinnedWork();
  for (const name of ['vault/notes.md', 'trash/draft/one.md']) putFile(place.dataDir, name, 'mine');
  await actions(app).run({ kind: 'empty-trash' });
  expect(Object.keys(snapshotFolder(place.dataDir))).toEqual(
    expect.arrayContaining([join('vault/notes.md'), join('trash/draft/one.md')]),
  );
});

test.each(['lost', 'older', 'lost before any mark'])(
  'with a state.db that is %s, nothing is collected',
  async (fate) => {
    const { place, app } = await pinnedWork();
    const [file, backup] = [join(place.dataDir, 'state.db'), join(tempFolder(), 'state.db')];
    await app.close();
    copyFileSync(file, backup);
    const second = await restoring(place);
    await second.api.call(pinCheckpoint, { params: { id: await second.idOf(3) } });
    await second.close();
    if (fate === 'older') copyFileSync(backup, file);
    else rmSync(file);
    if (fate === 'lost before any mark') rmSync(join(place.dataDir, 'rewindow-data'));

    for (const adopts of [false, false, true]) {
      const later = await restoring(place);
      await later.api.call(pinCheckpoint, { params: { id: await later.idOf(1) } });
      if (adopts) await later.api.call(adoptVault);
      await actions(later).run({ kind: 'empty-trash' });
      expect(await errorsOf(later)).toMatchObject(adopts ? [] : [{ message: expect.stringContaining('not the one') }]);
      expect(holdsInClear(place, 'text 3')).toBe(!adopts);
      await later.close();
    }
  },
);

test('a backup of state.db and the vault alone is a whole data folder', async () => {
  const { place, app, id } = await pinnedWork();
  await app.close();
  const dataDir = join(tempFolder(), 'restored');
  mkdirSync(dataDir);
  for (const name of ['state.db', 'vault']) renameSync(join(place.dataDir, name), join(dataDir, name));
  const restored = await runningApp({ ...place, dataDir });
  expect([await restored.api.all(listPins), await errorsOf(restored)]).toMatchObject([[{ id }], []]);
  expect(readdirSync(dataDir)).toContain('rewindow-data');
});
