import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { listSessions } from '../../../shared/api/history.ts';
import * as pins from '../../../shared/api/pins.ts';
import { getTrash, listOperations } from '../../../shared/api/plans.ts';
import { search } from '../../../shared/api/search.ts';
import { DAY_MS } from '../../../shared/expiry.ts';
import { DockWriter } from '../../stores/dsh-dock/dock-writer.ts';
import { dockPaths, recordFile } from '../../stores/dsh-dock/layout.ts';
import { launch } from '../../testing/built-command.ts';
import { snapshotFolder } from '../../testing/folders.ts';
import { runningApp, testHome } from '../../testing/running-app.ts';
import { actions, scene } from '../operations/testing/scene.ts';

const vaultOf = ({ dataDir }) => Object.keys(snapshotFolder(join(dataDir, 'vault')));
const removeAllOf = (folder) => {
  for (const name of readdirSync(folder)) rmSync(join(folder, name), { recursive: true });
};

test.each(['claude-code', 'dsh-dock'])('a %s pin outlives the agent, the workspace and the index', async (source) => {
  const place = await scene(source);
  const first = await runningApp(place);
  const [, turn] = await first.timeline('Live');
  const params = { id: turn.id };
  const texts = await first.texts(turn.id);
  const pinned = await first.api.call(pins.pinCheckpoint, { params, body: { name: ' Plan A ', note: '登录 flow' } });
  expect(pinned).toMatchObject({ pinnedCount: 1, lostFileCount: 0, flagFailed: false });
  expect((await first.api.call(pins.pinCheckpoint, { params })).outcome).toBeNull();
  expect(await first.api.all(listOperations)).toHaveLength(1);
  await first.close();

  removeAllOf(place.home);
  for (const suffix of ['', '-wal', '-shm']) rmSync(join(place.dataDir, `index.db${suffix}`), { force: true });
  const app = await runningApp(place);
  expect(await app.api.all(listSessions)).toMatchObject([{ id: turn.sessionId, title: 'Live', state: 'deleted' }]);
  expect(await app.api.all(pins.listPins)).toMatchObject([
    { id: turn.id, prompt: 'Module', name: 'Plan A', note: '登录 flow', onlyCopy: true },
  ]);
  expect(await app.texts(turn.id)).toEqual(texts);
  for (const q of ['Module', 'a.ts', '登录']) {
    expect(await app.api.all(search, { query: { q } })).toMatchObject([{ checkpointId: turn.id }]);
  }

  const { undo, run } = actions(app);
  const unpinned = await app.api.call(pins.unpinCheckpoint, { params });
  expect(await app.api.all(listSessions)).toEqual([]);
  await undo(unpinned.outcome);
  await run({ kind: 'empty-trash' });
  expect(await app.api.all(pins.listPins)).toMatchObject([{ id: turn.id, name: 'Plan A' }]);
  expect(await app.texts(turn.id)).toEqual(texts);
});

test('content is stored once, and goes only when it is unpinned and the trash is emptied', async () => {
  const place = await scene('claude-code');
  const before = snapshotFolder(place.home);
  const app = await runningApp(place);
  const { plan, apply, undo } = actions(app);
  const [first, second] = await app.timeline('Live');
  await app.api.call(pins.pinCheckpoint, { params: { id: first.id }, body: { name: 'Own' } });
  await app.api.call(pins.pinSession, { params: { id: first.sessionId }, body: { name: 'Whole' } });
  expect((await app.api.all(pins.listPins)).map(({ name }) => name)).toEqual(['Whole', 'Own']);
  // Three versions of run.sh, two of old.txt, one of a.ts, and each turn's part of the conversation.
  expect(vaultOf(place)).toHaveLength(8);

  const earlier = await app.api.call(pins.unpinCheckpoint, { params: { id: second.id } });
  const emptying = await plan({ kind: 'empty-trash' });
  expect(emptying.freedBytes).toBe((await app.api.call(getTrash)).unusedVaultBytes);
  const later = await app.api.call(pins.unpinSession, { params: { id: first.sessionId } });
  expect(vaultOf(place)).toHaveLength(8);
  await apply(emptying);
  expect(vaultOf(place)).toHaveLength(5);
  await expect(undo(earlier.outcome)).rejects.toMatchObject({ code: 'not_undoable' });
  await undo(later.outcome);
  expect(await app.api.all(pins.listPins)).toMatchObject([{ id: first.id, name: 'Own' }]);
  expect(snapshotFolder(place.home)).toEqual(before);
});

test("the dock's flag follows a pin, its own pins are listed, and a flag that cannot be set stops no copy", async () => {
  const place = await scene('dsh-dock');
  const root = join(place.home, '.dsh');
  const fileOf = (turn) => recordFile(root, place.live.session.nativeId, turn);
  const recordOf = (turn) => JSON.parse(readFileSync(fileOf(turn), 'utf8'));
  writeFileSync(fileOf(1), JSON.stringify({ ...recordOf(1), pinned: true }));
  const app = await runningApp(place);
  const [first, second] = await app.timeline('Live');
  expect(await app.api.all(pins.listPins)).toMatchObject([{ id: first.id, pinned: true, pinnedBy: 'agent' }]);

  await app.api.call(pins.pinSession, { params: { id: first.sessionId } });
  expect([recordOf(1).pinned, recordOf(2).pinned]).toEqual([true, true]);
  expect(await app.timeline('Live')).toMatchObject([{ pinnedBy: 'rewindow' }, { pinnedBy: 'rewindow' }]);
  const { outcome } = await app.api.call(pins.unpinSession, { params: { id: first.sessionId } });
  expect([recordOf(1).pinned, recordOf(2).pinned]).toEqual([false, false]);
  expect(await app.api.all(pins.listPins)).toEqual([]);
  await actions(app).undo(await actions(app).undo(outcome));

  writeFileSync(dockPaths(root).journal, '{}');
  const blocked = await app.api.call(pins.pinCheckpoint, { params: { id: second.id } });
  expect(blocked).toMatchObject({ pinnedCount: 1, flagFailed: true });
  expect(recordOf(2).pinned).toBe(false);
  expect(await app.timeline('Live')).toMatchObject([{ pinned: false }, { pinned: true, pinnedBy: 'rewindow' }]);
});

test('a pin says what was already lost, and asks before it decrypts', async () => {
  const place = testHome({ 'a.txt': 'secret\n' });
  const script = { uuid: randomUUID(), title: 'Sealed', workspace: place.workspace, atMs: place.tick() };
  const sealed = await DockWriter.start(place.home, script, { key: Buffer.alloc(32, 7) });
  sealed.turn({ prompt: 'Edit', atMs: place.tick(), writes: { 'a.txt': 'more secret\n' } });
  const app = await runningApp(place);
  const params = { id: (await app.timeline('Sealed'))[0].id };
  const pin = (encrypted) => app.api.call(pins.pinCheckpoint, { params, body: { encrypted } });

  await expect(pin('ask')).rejects.toMatchObject({ code: 'confirmation_needed' });
  expect(await pin('skip')).toMatchObject({ pinnedCount: 0, skippedCount: 1 });
  expect(readdirSync(place.dataDir)).not.toContain('vault');
  expect(await pin('copy')).toMatchObject({ pinnedCount: 1, decryptedFileCount: 1 });

  await place.record('dsh-dock', 'Lost', [{ prompt: 'Edit', writes: { 'b.txt': 'gone\n' } }]);
  rmSync(dockPaths(join(place.home, '.dsh')).blobs, { recursive: true });
  rmSync(join(place.workspace, 'b.txt'));
  await app.rescan();
  const lost = { id: (await app.timeline('Lost'))[0].id };
  expect(await app.api.call(pins.pinCheckpoint, { params: lost })).toMatchObject({ lostFileCount: 1 });
  expect(await app.api.all(pins.listPins, { query: { checkpointId: lost.id } })).toMatchObject([{ lostFileCount: 1 }]);
});

test('a local title replaces the agent’s until it is cleared, and too long a one is refused', async () => {
  const app = await runningApp(await scene('claude-code'));
  const params = { id: (await app.session('Live')).id };
  const rename = (title) => app.api.call(pins.putSessionTitle, { params, body: { title } });
  expect(await rename('<b>我的</b>')).toMatchObject({ title: '<b>我的</b>', agentTitle: 'Live' });
  await expect(rename('x'.repeat(201))).rejects.toMatchObject({ code: 'bad_request' });
  expect(await rename(' ')).toMatchObject({ title: 'Live', agentTitle: null });
});

test('what is overdue, or near a count limit, is listed as the timeline estimates it and kept in one go', async () => {
  const place = testHome();
  const turns = (count) =>
    Array.from({ length: count }, (_, n) => ({ prompt: `T${n}`, writes: { a: `${count}.${n}` } }));
  await place.record('claude-code', 'Old', [...turns(2), { prompt: 'Only talk' }]);
  await place.record('dsh-dock', 'Long', turns(4));
  writeFileSync(dockPaths(join(place.home, '.dsh')).config, '{"autoClean": true, "keep": 12}');
  let nowMs = Date.now();
  const app = await runningApp(place, { now: () => nowMs });
  expect((await app.timeline('Long')).map((turn) => turn.expiresInTurns)).toEqual([9, 10, 11, 12]);
  expect(await app.api.all(pins.listExpiring)).toMatchObject([
    { title: 'Long', checkpointCount: 2, expiresInTurns: 9 },
  ]);

  nowMs += 40 * DAY_MS;
  const [{ expiresAtMs }] = await app.timeline('Old');
  expect(expiresAtMs).toBeLessThan(nowMs);
  expect(await app.api.all(pins.listExpiring)).toMatchObject([{ title: 'Old', checkpointCount: 2, expiresAtMs }, {}]);
  expect(await app.api.call(pins.pinExpiring)).toMatchObject({ pinnedCount: 4 });
  expect(await app.api.all(pins.listExpiring)).toEqual([]);
});

test('a rule pins what appears in its workspace, but not what the user has unpinned', async () => {
  const place = await scene('claude-code');
  await place.record(
    'claude-code',
    'Elsewhere',
    [{ prompt: 'Other', writes: { b: '1' } }],
    join(place.home, 'projects'),
  );
  const app = await runningApp(place, { keepUp: true });
  const pinnedPrompts = async () => {
    const listed = await app.api.all(pins.listPins);
    return listed.filter((pin) => ['Live', 'Elsewhere'].includes(pin.session.title)).map((pin) => pin.prompt);
  };
  const eventually = (prompts) => vi.waitFor(async () => expect(await pinnedPrompts()).toEqual(prompts), 60_000);
  await app.api.call(pins.putKeepRules, { body: { workspaces: [place.workspace] } });
  await eventually(['Module', 'Script']);

  await app.api.call(pins.unpinCheckpoint, { params: { id: (await app.timeline('Live'))[0].id } });
  await place.live.session.turn({ prompt: 'Later', atMs: place.tick(), writes: { 'run.sh': 'echo 4\n' } });
  await app.rescan();
  await eventually(['Later', 'Module']);
});

test('a turn that was pinned while it was still going is copied again once it has ended', async () => {
  const place = testHome({ 'a.txt': 'before\n' });
  const script = { uuid: randomUUID(), title: 'Going', workspace: place.workspace, atMs: place.tick() };
  const dock = await DockWriter.start(place.home, script);
  dock.turn({ prompt: 'Edit', atMs: place.tick(), writes: { 'a.txt': 'halfway\n' }, leaveOpen: true });
  const app = await runningApp(place, { keepUp: true });
  const [{ id }] = await app.timeline('Going');
  await app.api.call(pins.pinCheckpoint, { params: { id } });
  const copied = vaultOf(place).length;

  writeFileSync(join(place.workspace, 'a.txt'), 'done\n');
  dock.seal(1, place.tick());
  await app.rescan();
  await vi.waitFor(() => expect(vaultOf(place).length).toBeGreaterThan(copied), 60_000);
  await app.services.operations.exclusively(() => removeAllOf(place.home));
  await app.rescan();
  expect(await app.texts(id)).toEqual({ 'a.txt': ['before\n', 'done\n'] });
});

test('the command pins by either kind of id, lists and unpins', async () => {
  const place = await scene('claude-code');
  const run = (...args) => launch(place.home, [...args, '--data-dir', place.dataDir]).ended;
  const session = JSON.parse((await run('list', '--json')).stdout).find(({ title }) => title === 'Live');
  expect((await run('pin', session.id, '--name', 'Keep \u001b[31m')).stdout).toBe('Pinned 2 checkpoints.\n');
  expect((await run('pin')).stdout).toContain('Live #2: Keep \\u001b[31m');
  expect(JSON.parse((await run('pin', '--expiring', '--json')).stdout)).toMatchObject({ pinnedCount: 0 });
  expect(await run('pin', 'nothing', '--remove')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('No checkpoint'),
  });
});
