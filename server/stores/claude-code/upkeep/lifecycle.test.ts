import { existsSync, linkSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DAY_MS } from '../../../../shared/expiry.ts';
import type { IndexedSession } from '../../store.ts';
import type { StoreAdapter } from '../../store-adapter.ts';
import { setFileTime, writeDated } from '../../support/building.ts';
import { START_MS, type StoreHome } from '../../testing/store-home.ts';
import { claudeCode } from '../adapter.ts';
import { claudeHome, Scene, THREE_TURNS, threeTurns } from '../testing/scene.ts';

const adapter: StoreAdapter = claudeCode;

const put = ({ store }: StoreHome, path: string, content = '') => writeDated(join(store.root, path), content, START_MS);
const inStore = ({ store }: StoreHome, path: string) => relative(store.root, path).replaceAll('\\', '/');
const projectOf = (scene: Scene) => inStore(scene.place, dirname(scene.file));
const entryOf = async (scene: Scene) => (await scene.scan()).entry;

function mark(scene: Scene, marker = {}) {
  put(scene.place, 'sessions/1.json', JSON.stringify({ pid: process.pid, sessionId: scene.id, ...marker }));
}

async function removal(place: StoreHome, sessions: IndexedSession[], turnIds: 'all' | string[] = 'all') {
  const targets = sessions.map((session) => ({ ...session, turnIds }));
  const request = { targets, unreferenced: sessions.length === 0, nowMs: Date.now() };
  const { groups, kept } = await adapter.clean.planRemoval(place.store, request);
  const paths = groups.flatMap(({ steps }) => steps.map(({ path }) => inStore(place, path)));
  return { paths, kept: kept.map(({ reason }) => reason) };
}

describe('deleted', () => {
  test('a session keeps its workspace and prompts through what was typed', async () => {
    const { scene, place } = threeTurns();
    scene.turn('/exit');
    rmSync(scene.file);
    const { entry, scan } = await scene.scan();
    expect(entry).toMatchObject({ state: 'deleted', deletedBecause: 'log-gone' });
    expect(scan.session).toMatchObject({ title: 'Turn 1', workspace: place.workspace });
    expect(scan.turns.map(({ prompt }) => prompt)).toEqual(['Turn 1', 'Turn 2', 'Turn 3']);
  });

  test.each<[string, (scene: Scene) => string]>([
    ['moved to another project', ({ file }) => join(file, '../../other', basename(file))],
    ['left one folder too deep', ({ file }) => join(dirname(file), basename(dirname(file)), basename(file))],
    ['left one folder too high', ({ file }) => join(file, '../..', basename(file))],
    ['moved into its own folder', ({ file, id }) => join(dirname(file), id, basename(file))],
    ['renamed by hand', ({ file }) => `${file}.bak`],
    ['set aside as orphaned', ({ file }) => file.replace(/jsonl$/, 'orphaned-1.jsonl')],
    ['set aside as superseded', ({ file }) => `${file}.superseded-1`],
  ])('a transcript %s is not deleted', async (_, placeOf) => {
    const { scene } = threeTurns();
    mkdirSync(dirname(placeOf(scene)), { recursive: true });
    renameSync(scene.file, placeOf(scene));
    expect((await entryOf(scene)).state).toBe('live');
    expect(await scene.story()).toEqual(THREE_TURNS);
  });

  test.each(['missing', 'a dead link'])('nothing is deleted or removable while the projects are %s', async (kind) => {
    const { scene, place } = threeTurns();
    const indexed = await scene.scan();
    const projects = join(place.store.root, 'projects');
    rmSync(projects, { recursive: true });
    if (kind !== 'missing') symlinkSync(join(place.home, 'unmounted'), projects, 'junction');
    expect(await place.list()).toMatchObject({ complete: false, sessions: [], problems: [{ file: projects }] });
    expect(await removal(place, [indexed])).toEqual({ paths: [], kept: ['unreadable'] });
  });

  test.each([false, true])('a ghost of --resume goes, and its session reads as before (stub: %s)', async (hasStub) => {
    const { scene, place } = threeTurns();
    const ghost = new Scene(place);
    mkdirSync(ghost.backups);
    for (const name of readdirSync(scene.backups)) linkSync(join(scene.backups, name), join(ghost.backups, name));
    setFileTime(ghost.backups, START_MS);
    if (hasStub) put(place, inStore(place, ghost.file), '{"type":"summary","summary":"x","leafUuid":"y"}\n');
    const indexed = await ghost.scan();
    expect(indexed.entry.deletedBecause ?? indexed.scan.session?.deletedBecause).toBe('resume-ghost');
    expect((await removal(place, [indexed])).paths).toEqual([`file-history/${ghost.id}`]);
    rmSync(ghost.backups, { recursive: true });
    expect(await scene.story()).toEqual(THREE_TURNS);
  });
});

describe('removal', () => {
  function withLeftovers() {
    const { scene, place } = threeTurns();
    const [id, project] = [scene.id, projectOf(scene)];
    const files = [`todos/${id}-agent-${id}.json`, `debug/${id}.txt`, `${project}/agent-1.jsonl`];
    const folders = [`session-env/${id}`, `tasks/${id}`, `${project}/${id}`];
    const others = [`${project}/memory/notes.md`, 'tasks/shared-list/1.json', 'file-history/notes/x', 'debug/latest'];
    for (const path of [...files, ...others, ...folders.map((folder) => `${folder}/x`)]) {
      put(place, path, `{"sessionId":"${id}"}\n`);
    }
    return { scene, place, files, folders };
  }

  test('a deleted session takes its leftovers along, and a live one only its backups', async () => {
    const { scene, place, files, folders } = withLeftovers();
    const backups = `file-history/${scene.id}`;
    expect(await removal(place, [await scene.scan()])).toEqual({ paths: [backups], kept: [] });
    rmSync(scene.file);
    expect((await removal(place, [await scene.scan()])).paths).toEqual([...files, ...folders, backups]);
    rmSync(scene.backups, { recursive: true });
    expect((await entryOf(scene)).deletedBecause).toBe('leftovers-only');
  });

  test('loose files are unreferenced once nothing else of their session is left', async () => {
    const { scene, place, files, folders } = withLeftovers();
    expect((await removal(place, [])).paths).toEqual([]);
    for (const path of [scene.file, scene.backups, ...folders.map((folder) => join(place.store.root, folder))]) {
      rmSync(path, { recursive: true });
    }
    expect((await removal(place, [])).paths).toEqual(files);
  });

  test('a task list is not a session unless something else has its id', async () => {
    const { scene, place } = threeTurns();
    put(place, 'tasks/11111111-2222-4333-8444-555555555555/1.json', '{}');
    expect((await place.list()).sessions.map(({ nativeId }) => nativeId)).toEqual([scene.id]);
    expect(await removal(place, [])).toEqual({ paths: [], kept: [] });
  });

  test('a folder that holds a transcript is no leftover, whatever its name', async () => {
    const { scene, place } = threeTurns();
    const folder = join(dirname(scene.file), '11111111-2222-4333-8444-555555555555');
    mkdirSync(folder);
    renameSync(scene.file, join(folder, basename(scene.file)));
    expect((await place.list()).sessions).toMatchObject([{ nativeId: scene.id, state: 'live' }]);
  });

  test('an old version keeps its backups while its /rewind can still be reached', async () => {
    const { scene, place, ids } = threeTurns({ version: '2.1.150' });
    for (const turnIds of ['all' as const, ids.slice(0, 1)]) {
      expect(await removal(place, [await scene.scan()], turnIds)).toEqual({ paths: [], kept: ['unsupported'] });
    }
    rmSync(scene.file);
    expect((await removal(place, [await scene.scan()])).paths).toContain(`file-history/${scene.id}`);
  });

  test('a session that may be idle in a container is kept', async () => {
    const { scene, place } = threeTurns();
    mark(scene, { pidDomain: 'linux:another-machine:pid:[1]' });
    expect(await removal(place, [await scene.scan()])).toEqual({ paths: [], kept: ['running'] });
  });

  test('a session that has come back, or has started, is kept', async () => {
    const { scene, place } = threeTurns();
    rmSync(scene.file);
    const indexed = await scene.scan();
    scene.turn('Back');
    expect(await removal(place, [indexed])).toEqual({ paths: [], kept: ['changed'] });
    mark(scene);
    expect(await removal(place, [indexed])).toEqual({ paths: [], kept: ['running'] });
  });

  test('old turns give up only what no kept turn, and no rewind to one, needs', async () => {
    const scene = new Scene(claudeHome({ 'a.txt': 'a0', 'b.txt': 'b0', 'c.txt': 'c0' }));
    const ids = ['b', 'a', 'a', 'c', 'a'].map((name, n) =>
      scene.turn('Write', () => scene.write(`${name}.txt`, `${n}`)),
    );
    const indexed = await scene.scan();
    const backups = await adapter.usage.backupsByFile(scene.place.store, indexed);
    const leaving = async (...turns: number[]) => {
      const { paths } = await removal(
        scene.place,
        [indexed],
        turns.map((turn) => ids[turn] ?? ''),
      );
      const fileOf = (path: string) =>
        backups.find(({ storeFiles }) => storeFiles.includes(join(scene.place.store.root, path)));
      return { paths, names: paths.map((path) => basename(fileOf(path)?.path ?? '') + path.slice(-3)).sort() };
    };
    expect((await leaving(3)).names).toEqual([]);
    const { paths, names } = await leaving(0, 1, 2);
    expect(names).toEqual(['a.txt@v1', 'a.txt@v2', 'b.txt@v1']);
    const before = await scene.story();
    for (const path of paths) rmSync(join(scene.place.store.root, path));
    expect((await scene.story()).slice(3)).toEqual(before.slice(3));
    expect((await scene.scan()).scan.turns.map(({ cleaned }) => cleaned ?? false)).toEqual([
      true,
      true,
      true,
      false,
      false,
    ]);
  });

  test('a transcript with a bad row gives up no single turn', async () => {
    const { scene, place, ids } = threeTurns();
    scene.rewrite((text) => `{"cut\n${text}`);
    expect(await removal(place, [await scene.scan()], ids.slice(0, 1))).toEqual({ paths: [], kept: ['unreadable'] });
  });

  test('every file of a session is counted as its own, by category', async () => {
    const { scene, place, files, folders } = withLeftovers();
    const { claim } = await adapter.usage.classify(place.store);
    const claims = [
      ...files,
      ...folders.map((folder) => `${folder}/x`),
      inStore(place, scene.file),
      `file-history/${scene.id}/x@v1`,
    ].map((path) => claim(join(place.store.root, path)));
    const categories = 'other logs transcripts temporary other transcripts transcripts checkpoints'.split(' ');
    expect(claims).toEqual(categories.map((category) => ({ category, owners: [scene.id] })));
    const memory = join(dirname(scene.file), 'memory', 'notes.md');
    expect([existsSync(memory), claim(memory)]).toEqual([true, undefined]);
  });
});

test('a session expires by the older of its transcript and its backup folder', async () => {
  const { scene, place } = threeTurns();
  setFileTime(scene.backups, START_MS - DAY_MS);
  expect((await entryOf(scene)).expiry).toEqual({ atMs: START_MS + 29 * DAY_MS, keepsLast: 100 });
  put(place, 'settings.json', '{"cleanupPeriodDays":7}');
  scene.rewrite((text) => text.replaceAll('2.1.358', '2.1.99'));
  expect((await entryOf(scene)).expiry).toEqual({ atMs: START_MS + 6 * DAY_MS });
});

test('the version is found behind a long last row', async () => {
  const { scene } = threeTurns({ version: '2.1.63' });
  scene.rewrite((text) => `${text}${JSON.stringify({ type: 'progress', data: 'x'.repeat(100_000) })}\n`);
  expect((await entryOf(scene)).expiry.keepsLast).toBeUndefined();
});
