import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { pinSession } from '../../../shared/api/pins.ts';
import { getTrash, listOperations, putTrashSettings } from '../../../shared/api/plans.ts';
import { DAY_MS } from '../../../shared/expiry.ts';
import { backupFolder } from '../../stores/claude-code/layout.ts';
import { dockPaths } from '../../stores/dsh-dock/layout.ts';
import { snapshotFolder } from '../../testing/folders.ts';
import { runningApp } from '../../testing/running-app.ts';
import { actions, crashAfter, dataDirElsewhere, diskFull, exactly, faultAfter, scene } from './testing/scene.ts';

const everything = async (app) => {
  const sessionIds = [(await app.session('Live')).id];
  const { steps } = await actions(app).plan({ kind: 'cleanup' });
  return { kind: 'cleanup', sessionIds: [...sessionIds, ...steps.flatMap((step) => step.sessionId ?? [])] } as const;
};
const trashOf = ({ dataDir }) => (existsSync(join(dataDir, 'trash')) ? readdirSync(join(dataDir, 'trash')) : []);
const backupsOf = (place) => backupFolder(join(place.home, '.claude'), place.live.session.nativeId);
const cleanLive = async (app) => ({ kind: 'cleanup', sessionIds: [(await app.session('Live')).id] }) as const;

describe.each(['claude-code', 'dsh-dock'])('a cleanup of %s', (source) => {
  test.for(['the same', 'another'])(
    'into a trash on %s disk gives back every byte, mode and time',
    async (disk, { skip }) => {
      const place = await scene(source);
      if (disk === 'another') place.dataDir = dataDirElsewhere() ?? skip();
      const before = exactly(place.home);
      const first = await runningApp(place);
      const progress = [];
      first.services.events.subscribe((event) => event.topic === 'progress' && progress.push(event.progress));
      const plan = await actions(first).plan(await everything(first));
      const cleaned = await actions(first).apply(plan);
      const after = Object.keys(snapshotFolder(place.home));
      expect(after.length).toBeLessThan(before.length);
      expect(cleaned).toMatchObject({ skipped: [], operation: { sizeBytes: plan.freedBytes } });
      expect(progress.at(-1)).toEqual({ done: plan.steps.length, total: plan.steps.length });
      await first.close();

      const app = await runningApp(place);
      const { undo, run } = actions(app);
      const undone = await undo(cleaned);
      expect(exactly(place.home)).toEqual(before);
      expect(trashOf(place)).toEqual([]);
      const again = await undo(undone);
      expect(Object.keys(snapshotFolder(place.home))).toEqual(after);
      const { totalBytes, unusedVaultBytes, items } = await app.api.call(getTrash);
      expect(items).toMatchObject([{ id: again.operationId, trashBytes: totalBytes }]);
      expect((await run({ kind: 'empty-trash' })).operation.sizeBytes).toBe(totalBytes + unusedVaultBytes);
      expect(trashOf(place)).toEqual([]);
      await expect(undo(again)).rejects.toMatchObject({ code: 'not_undoable' });
    },
  );

  test('is rolled back when it fails after any step', async () => {
    const place = await scene(source);
    const before = exactly(place.home);
    const app = await runningApp(place);
    const request = await everything(app);
    let count = 0;
    for (let failed = true; failed; ) {
      expect([exactly(place.home), trashOf(place)]).toEqual([before, []]);
      const stop = faultAfter(app, ++count, diskFull);
      const result = await actions(app)
        .run(request)
        .catch((error) => error.code);
      failed = stop();
      expect(result === 'no_space').toBe(failed);
    }
    expect(count).toBeGreaterThan(2);
  });
});

test('the next start rolls back a cleanup that was stopped dead, and takes over the lock', async () => {
  const place = await scene('dsh-dock');
  const before = exactly(place.home);
  const first = await runningApp(place);
  expect(await crashAfter(first, 4, async () => actions(first).run(await everything(first)))).toBe(true);
  const { lock } = dockPaths(join(place.home, '.dsh'));
  // The holder was this very process, which a real crash would have ended.
  writeFileSync(lock, JSON.stringify({ ...JSON.parse(readFileSync(lock, 'utf8')), pid: 2 ** 31 - 1 }));
  const app = await runningApp(place);
  expect(exactly(place.home)).toEqual(before);
  expect(await app.api.all(listOperations)).toMatchObject([{ state: 'rolled-back', undoable: false }]);
});

test('what has become pinned since the preview is skipped and reported, also when cleaning again', async () => {
  const place = await scene('claude-code');
  const app = await runningApp(place);
  const { plan, apply, undo, run } = actions(app);
  const { id } = await app.session('Live');
  const backups = snapshotFolder(backupsOf(place));
  const undone = await undo(await run(await cleanLive(app)));
  const planned = await plan(await everything(app));
  await app.api.call(pinSession, { params: { id } });

  await expect(undo(undone)).rejects.toMatchObject({ code: 'conflict' });
  const { skipped, operation } = await apply(planned);
  expect(skipped).toMatchObject([{ sessionId: id, reason: 'pinned' }]);
  expect(operation.counts.trash).toBeGreaterThan(0);
  expect(snapshotFolder(backupsOf(place))).toEqual(backups);
});

test('content that the agent starts to share after the preview stays', async () => {
  const place = await scene('dsh-dock');
  const app = await runningApp(place);
  const planned = await actions(app).plan({ kind: 'cleanup' });
  await place.live.session.turn({ prompt: 'Same again', atMs: Date.now(), writes: { 'try.txt': 'first\n' } });
  rmSync(place.workspace, { recursive: true });
  const { skipped, operation } = await actions(app).apply(planned);
  expect(skipped).toMatchObject([{ reason: 'shared' }]);
  expect(operation.sizeBytes).toBeLessThan(planned.freedBytes);
  expect(await app.texts((await app.timeline('Live'))[2].id)).toEqual({ 'try.txt': ['second\n', 'first\n'] });
});

test('a long cleanup lets go of the lock, and sees what the agent wrote meanwhile', async () => {
  const place = await scene('dsh-dock');
  const many = (name) => Object.fromEntries(Array.from({ length: 210 }, (_, n) => [`${name}/${n}`, `${name} ${n}`]));
  for (const name of ['first', 'second']) {
    await (await place.record('dsh-dock', name, [{ prompt: name, writes: many(name) }])).session.delete();
  }
  const app = await runningApp(place);
  const realNow = performance.now.bind(performance);
  faultAfter(app, 20, async () => {
    await place.live.session.turn({ prompt: 'Reuse', atMs: Date.now(), writes: { 'second/7': 'changed' } });
    vi.spyOn(performance, 'now').mockImplementation(() => realNow() + 5000);
  });
  const { skipped } = await actions(app)
    .run({ kind: 'cleanup' })
    .finally(() => vi.restoreAllMocks());
  expect(skipped).toMatchObject([{ title: expect.any(String), reason: 'shared' }]);
  expect(await app.texts((await app.timeline('Live'))[2].id)).toEqual({ 'second/7': ['second 7', 'changed'] });
});

test('an undo merges with what the agent has written since, and refuses to overwrite it', async () => {
  const place = await scene('claude-code');
  const folder = backupsOf(place);
  const before = snapshotFolder(folder);
  const [name] = Object.keys(before);
  const app = await runningApp(place);
  const cleaned = await actions(app).run(await cleanLive(app));
  mkdirSync(folder);
  writeFileSync(join(folder, 'new@v1'), 'new');
  writeFileSync(join(folder, name), 'other bytes');
  await expect(actions(app).undo(cleaned)).rejects.toMatchObject({ code: 'conflict' });
  expect(readdirSync(folder)).toHaveLength(2);

  rmSync(join(folder, name));
  await actions(app).undo(cleaned);
  expect(snapshotFolder(folder)).toEqual({ ...before, 'new@v1': expect.any(String) });
});

test('"delete now" bypasses the trash, follows no link, and is final', async () => {
  const place = await scene('claude-code');
  symlinkSync(place.workspace, join(backupsOf(place), 'link'), 'junction');
  const workspace = snapshotFolder(place.workspace);
  const app = await runningApp(place, { now: () => Date.now() + DAY_MS });
  const plan = await actions(app).plan({ ...(await cleanLive(app)), deleteNow: true });
  expect(plan).toMatchObject({ final: true, steps: [{ type: 'purge' }] });
  const done = await actions(app).apply(plan);
  expect([existsSync(backupsOf(place)), trashOf(place)]).toEqual([false, []]);
  expect(snapshotFolder(place.workspace)).toEqual(workspace);
  await expect(actions(app).undo(done)).rejects.toMatchObject({ code: 'not_undoable' });
});

test('the trash empties itself only once that is chosen, and only of what is old enough', async () => {
  const place = await scene('claude-code');
  let nowMs = Date.now();
  const first = await runningApp(place, { now: () => nowMs });
  await actions(first).run({ kind: 'cleanup' });
  nowMs += 6 * DAY_MS;
  const recent = await actions(first).run(await cleanLive(first));
  nowMs += 2 * DAY_MS;
  expect(first.services.operations.trash.overdueIds()).toEqual([]);
  await first.api.call(putTrashSettings, { body: { emptyAfterDays: 7 } });
  await first.close();

  const app = await runningApp(place, { now: () => nowMs, keepUp: true });
  const newest = async () => (await app.api.all(listOperations))[0];
  const emptied = { kind: 'empty-trash', automatic: true, state: 'done' };
  await vi.waitFor(async () => expect(await newest()).toMatchObject(emptied), 60_000);
  expect(trashOf(place)).toEqual([recent.operationId]);
  await actions(app).undo(recent);
});
