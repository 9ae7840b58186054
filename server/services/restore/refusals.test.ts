import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { expect, test } from 'vitest';
import { listSessions } from '../../../shared/api/history.ts';
import { getInterruptedRestore } from '../../../shared/api/restore.ts';
import { backupFolder, slugOf } from '../../stores/claude-code/layout.ts';
import { DockWriter } from '../../stores/dsh-dock/dock-writer.ts';
import { dockPaths } from '../../stores/dsh-dock/layout.ts';
import { writeDated } from '../../stores/support/building.ts';
import { testHome } from '../../testing/running-app.ts';
import { isWindows } from '../../testing/system.ts';
import { codesOf, fileOf, outcomesOf, restoring } from './testing/restoring.ts';

const dockSession = ({ home, workspace, tick }, title = 'Work') =>
  DockWriter.start(home, { uuid: randomUUID(), title, workspace, atMs: tick() });

test('a running turn blocks a plan, its apply and its undo, but only in its own workspace', async () => {
  const place = testHome({ 'a.txt': 'a0\n' });
  await place.record('claude-code', 'Work', [{ prompt: 'One', writes: { 'a.txt': 'a1\n' } }]);
  const app = await restoring(place);
  const begin = async (workspace) => {
    const busy = await dockSession({ ...place, workspace }, 'Busy');
    busy.turn({ prompt: 'Thinking', atMs: Date.now(), leaveOpen: true });
    return () => busy.endTurn(1, Date.now());
  };
  await begin(`${place.workspace}-other`);
  const plan = await app.plan('undo', 1);
  expect(plan.blockers).toEqual([]);

  const end = await begin(place.workspace);
  expect((await app.plan('undo', 1)).blockers).toMatchObject([{ code: 'running', title: 'Busy' }]);
  await expect(app.apply(plan)).rejects.toMatchObject({ code: 'plan_blocked' });
  end();
  const operation = await app.apply(plan);
  await begin(join(place.workspace, 'src'));
  await expect(app.takeBack(operation)).rejects.toThrow('A turn is running');
  expect(app.read('a.txt')).toBe('a0\n');
});

test('a plan goes stale when its session changes another file', async () => {
  const place = testHome({ 'a.txt': 'a0\n' });
  const { session } = await place.record('dsh-dock', 'Work', [{ prompt: 'One', writes: { 'a.txt': 'a1\n' } }]);
  const app = await restoring(place);
  const plan = await app.plan('rewind', 1);
  await session.turn({ prompt: 'Two', writes: { 'b.txt': 'b2\n' }, atMs: place.tick() });
  await expect(app.apply(plan)).rejects.toMatchObject({ code: 'plan_stale' });
});

test('a file outside the workspace is written only with its own tick', async () => {
  const place = testHome({ 'a.txt': 'a0\n', '../../notes/todo.md': 'old\n' });
  const todo = join(place.home, 'notes', 'todo.md');
  await place.record('claude-code', 'Work', [{ prompt: 'One', writes: { 'a.txt': 'a1\n', [todo]: 'new\n' } }]);
  const app = await restoring(place);
  const plan = await app.plan('undo', 1, { overwrite: [todo] });
  expect([plan.blockers, plan.skipped]).toEqual([[], [{ path: todo, reason: 'outside-workspace' }]]);
  await app.takeBack(await app.apply(plan));
  expect(readFileSync(todo, 'utf8')).toBe('new\n');
  await app.run('undo', 1, { outside: [todo] });
  expect(readFileSync(todo, 'utf8')).toBe('old\n');
});

test('a file that the shell deleted comes back from its backup, or else as its last known content, labelled', async () => {
  const place = testHome();
  await place.record('dsh-dock', 'Earlier', [{ prompt: 'Add', writes: { 'a.txt': 'known\n' } }]);
  const { session } = await place.record('claude-code', 'Work', [{ prompt: 'Remove', writes: { 'a.txt': null } }]);
  const app = await restoring(place);
  expect(outcomesOf(await app.plan('undo', 1))).toEqual({ 'a.txt': 'create' });

  rmSync(backupFolder(join(place.home, '.claude'), session.nativeId), { recursive: true });
  const plan = await app.plan('undo', 1);
  expect([codesOf(plan), plan.steps]).toEqual([['unknown-content'], []]);
  expect(fileOf(plan, 'a.txt')).toMatchObject({
    skipReason: 'unknown-content',
    offers: ['overwrite'],
    after: { certainty: 'inferred', reason: 'last-known-content' },
  });
  await app.run('undo', 1, { overwrite: ['a.txt'] });
  expect(app.read('a.txt')).toBe('known\n');
});

test('an unknown side is never written and never deletes, whatever the options', async () => {
  const place = testHome({ 'a.txt': 'a0\n', 'b.txt': 'b0\n' });
  const writer = await dockSession(place);
  writer.turn({ prompt: 'One', writes: { 'a.txt': 'a1\n', 'b.txt': 'b1\n' }, atMs: place.tick() });
  writer.dropBlob('a0\n');
  const app = await restoring(place);
  const plan = await app.plan('undo', 1, { overwrite: ['a.txt'], merge: ['a.txt'] });
  expect(plan.blockers).toMatchObject([
    { code: 'missing-blob', message: 'a.txt: its backup is missing from the store.' },
    { code: 'best-effort' },
  ]);
  await app.run('undo', 1, { skip: ['a.txt'], bestEffort: true });
  expect([app.read('a.txt'), app.read('b.txt')]).toEqual(['a1\n', 'b0\n']);
});

test('a session from another system says why it cannot be restored, and can be copied', async () => {
  const place = testHome();
  const { session } = await place.record('claude-code', 'Work', [{ prompt: 'One', writes: { 'a.ts': 'new\n' } }]);
  const log = join(place.home, '.claude', 'projects', slugOf(place.workspace), `${session.nativeId}.jsonl`);
  const inJson = (path) => JSON.stringify(path).slice(1, -1);
  const foreign = isWindows ? '/home/dev/shop' : 'C:\\dev\\shop';
  const moved = readFileSync(log, 'utf8')
    .replaceAll(inJson(place.workspace + sep), inJson(`${foreign}/`))
    .replaceAll(inJson(place.workspace), inJson(foreign));
  writeDated(log, moved, place.tick());
  const app = await restoring(place);
  const plan = await app.plan('undo', 1);
  expect([plan.blockers, plan.steps]).toMatchObject([
    [{ code: 'foreign-path', message: expect.stringContaining('another system') }],
    [],
  ]);
  await app.run('save-copy', 1, { folder: app.pathOf('copy') });
  expect(app.read('copy/a.ts')).toBe('new\n');
});

test("the plugin's half-done restore is shown, and no status is written until it is resolved", async () => {
  const place = testHome({ 'a.txt': 'a0\n' });
  const writer = await dockSession(place);
  writer.turn({ prompt: 'One', writes: { 'a.txt': 'a1\n' }, atMs: place.tick() });
  const { journal } = dockPaths(writer.log.root);
  const paths = [join(place.workspace, 'a.txt')];
  const records = [{ sessionId: writer.nativeId, turn: 1 }];
  writeFileSync(journal, JSON.stringify({ version: 2, steps: paths.map((path) => ({ path })), records }));
  const app = await restoring(place);
  const params = { id: (await app.session('Work')).id };
  expect(await app.api.call(getInterruptedRestore, { params })).toMatchObject({
    interrupted: { paths, turnNumbers: [1] },
  });
  for (const kind of ['keep', 'undo']) expect(codesOf(await app.plan(kind, 1))).toEqual(['interrupted-restore']);

  rmSync(journal);
  expect(await app.api.call(getInterruptedRestore, { params })).toEqual({ interrupted: null });
  await app.run('undo', 1);
});

test('a fork sends the user to the session that has the files of inherited ones', async () => {
  const place = testHome({ 'a.txt': 'a0\n' });
  const parent = await dockSession(place, 'Parent');
  parent.turn({ prompt: 'One', writes: { 'a.txt': 'a1\n' }, atMs: place.tick() });
  const script = { uuid: randomUUID(), title: 'Work', workspace: place.workspace, atMs: place.tick() };
  const fork = await parent.log.fork(place.home, script);
  const app = await restoring(place);
  const forked = (await app.api.all(listSessions)).find(({ nativeId }) => nativeId === fork.id);
  const checkpointId = app.services.history.turns.of(forked)[0].id;
  expect((await app.plan('rewind', 0, { checkpointId })).blockers).toMatchObject([
    { code: 'inherited', sessionId: forked.forkedFrom.id },
  ]);
  expect((await app.plan('revert', 0, { checkpointId })).blockers).toEqual([]);
});

test('a point that the files are already behind is refused, and not reported as reached', async () => {
  const place = testHome({ 'a.txt': 'a0\n' });
  await place.record('claude-code', 'Work', [
    { prompt: 'One', writes: { 'a.txt': 'a1\n' } },
    { prompt: 'A question', writes: {} },
    { prompt: 'Three', writes: { 'a.txt': 'a3\n' } },
  ]);
  const app = await restoring(place);
  await app.run('rewind', 1);
  expect(codesOf(await app.plan('rewind', 1))).toEqual([]);
  expect((await app.plan('rewind', 3)).blockers).toMatchObject([{ code: 'earlier-undone', title: 'One' }]);
  expect(codesOf(await app.plan('revert', 2))).toEqual(['earlier-undone']);
  await app.run('redo', 1);
  expect([codesOf(await app.plan('rewind', 3)), app.read('a.txt')]).toEqual([[], 'a1\n']);
});
