import { mkdirSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tempFolder } from '../../testing/folders.ts';
import { writeDated } from '../support/building.ts';
import { START_MS } from '../testing/store-home.ts';
import { escapeName, locateHome } from './home.ts';
import { isDshCommand, spelled } from './liveness.ts';
import { takeLockFile } from './lock-file.ts';
import { stampRecords } from './record-stamps.ts';
import { listSessions, stateOf } from './sessions.ts';
import { cachedTitle } from './storages.ts';

function homeWith(files: Record<string, unknown>): string {
  const root = tempFolder();
  for (const [path, json] of Object.entries(files)) writeDated(join(root, path), JSON.stringify(json), START_MS);
  return root;
}

const LIVE = { 'sessions/--p--/session-a/session.jsonl': { type: 'session' } };

test('the home is DSH_HOME unless that is blank', () => {
  const locate = (DSH_HOME?: string) => locateHome({ home: '/home/me', variables: { DSH_HOME }, platform: 'linux' });
  expect([undefined, ' ', '~/x', '/data'].flatMap(locate)).toEqual([
    '/home/me/.dsh',
    '/home/me/.dsh',
    '/home/me/x',
    '/data',
  ]);
});

test('a session is deleted only without a folder, whatever the archive list says', async () => {
  const odd = '会话 1';
  const sessions = await listSessions(
    homeWith({
      ...LIVE,
      [`sessions/_no-cwd/${escapeName(odd)}/session.lock`]: '',
      'storages/workspace.json': { global: { archivedSessionIds: ['session-a', 'gone'] } },
    }),
  );
  expect(['session-a', odd, 'gone'].map((id) => stateOf(sessions, id))).toEqual(['archived', 'live', 'deleted']);
});

test.each<[string, (folder: string) => void]>([
  ['missing', () => {}],
  ['empty', (folder) => mkdirSync(folder)],
  ['a file', (folder) => writeDated(folder, '', START_MS)],
  [
    'a link to a disk that is not mounted',
    (folder) => symlinkSync(join(dirname(folder), 'nowhere'), folder, 'junction'),
  ],
  [
    'home to a project that cannot be listed',
    (folder) => {
      mkdirSync(join(folder, '--p--', 'session-a'), { recursive: true });
      symlinkSync(join(folder, 'nowhere'), join(folder, '--q--'), 'junction');
    },
  ],
])('nothing is deleted while the sessions folder is %s', async (_name, arrange) => {
  const root = tempFolder();
  arrange(join(root, 'sessions'));
  const sessions = await listSessions(root);
  expect(stateOf(sessions, 'gone')).toBe('live');
  expect(sessions.gaps).toMatchObject([{ code: 'cannot-list' }]);
});

test('nothing is deleted where sessions can live in SQLite', async () => {
  expect(stateOf(await listSessions(homeWith({ ...LIVE, 'sessions/.segments/a.json': {} })), 'gone')).toBe('live');
});

test('only the log of the highest format is read', async () => {
  const logs = ['session.v10.jsonl', 'session.v2.jsonl.zstd'].map((name) => [`sessions/--p--/session-a/${name}`, {}]);
  const { byId } = await listSessions(homeWith({ ...LIVE, ...Object.fromEntries(logs) }));
  expect(byId.get('session-a')?.log).toMatch(/session\.v10\.jsonl$/);
});

test('a title outlives its log in either form of the cache, and an id is no path', () => {
  const titled = (val: string) => ({ rows: { title: { val } } });
  const root = homeWith({
    'storages/session_projcache.json': { tables: { sessions: { old: titled('Old'), bare: {} } } },
    'storages/session_projcache/sessions/new.json': { record: titled('New') },
    'storages/outside.json': { record: titled('Outside') },
  });
  const ids = ['old', 'new', 'bare', 'constructor', '../../outside'];
  expect(ids.map((id) => cachedTitle(root, id))).toEqual(['Old', 'New', '', '', '']);
});

test.each([
  ['dsh web', true],
  ['"/usr/bin/node" "--no-warnings" "/usr/local/bin/dsh" "web"', true],
  ['"C:\\Program Files\\nodejs\\node.exe" C:\\npm\\node_modules\\@deepseek-ai\\dsh\\lib\\bin.js', true],
  [spelled('/opt/my apps/node\0/opt/my apps/dsh\0web\0'), true],
  [spelled('npm exec vitest server/dsh\0\0'), false],
  ['vim dsh', false],
  ['less /lib/node_modules/@deepseek-ai/dsh/README.md', false],
  ['node /home/me/dsh/server.js', false],
])('%s is DSH: %s', (commandLine, expected) => {
  expect(isDshCommand(commandLine)).toBe(expected);
});

test('a lock keeps others out until it is released or stale, and only its holder removes it', async () => {
  const file = join(tempFolder(), '.store.lock');
  const take = () => takeLockFile(file, 120_000, 0);
  const releaseFirst = await take();
  await expect(take()).rejects.toMatchObject({ code: 'store_busy' });
  utimesSync(file, START_MS / 1000, START_MS / 1000);
  const releaseSecond = await take();
  await releaseFirst();
  await expect(take()).rejects.toMatchObject({ code: 'store_busy' });
  await releaseSecond();
  await (await take())();
});

test("a dead holder's lock is taken only if it names this host", async () => {
  const file = join(tempFolder(), '.store.lock');
  writeDated(file, JSON.stringify({ pid: 2 ** 30, host: 'another' }), Date.now());
  await expect(takeLockFile(file, 120_000, 0)).rejects.toMatchObject({ code: 'store_busy' });
  writeDated(file, JSON.stringify({ pid: 2 ** 30, host: hostname() }), Date.now());
  await expect(takeLockFile(file, 120_000, 0)).resolves.toBeTypeOf('function');
});

test('in a large store, a folder is looked into again only once it has changed', () => {
  const folder = homeWith(Object.fromEntries(Array.from({ length: 2001 }, (_, turn) => [`${turn}.json`, {}])));
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 10_000);
  onTestFinished(() => clock.mockRestore());
  const stamp = () => stampRecords([folder], () => true, [])[0];
  expect(stamp()).toBe(stamp());
  rmSync(join(folder, '7.json'));
  expect(stamp()?.files).toHaveLength(2000);
});
