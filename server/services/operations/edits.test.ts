import {
  existsSync,
  linkSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pinCheckpoint } from '../../../shared/api/pins.ts';
import { getOperation, listOperations } from '../../../shared/api/plans.ts';
import { snapshotFolder } from '../../testing/folders.ts';
import { runningApp, testHome } from '../../testing/running-app.ts';
import { actions, crashAfter, diskFull, faultAfter, foldersIn, scene } from './testing/scene.ts';

const rewindAll = async (app) => ({ kind: 'rewind', checkpointId: (await app.timeline('Live'))[0].id }) as const;
const statuses = async (app) => (await app.timeline('Live')).map(({ status }) => status);

describe.each(['claude-code', 'dsh-dock'])('a restore on %s', (source) => {
  test('is undone, and that undone, to the very bytes and modes, across restarts', async () => {
    const place = await scene(source);
    const before = snapshotFolder(place.home);
    const first = await runningApp(place);
    const plan = await actions(first).plan(await rewindAll(first));
    expect(snapshotFolder(place.home)).toEqual(before);
    const tabs = await Promise.allSettled([actions(first).apply(plan), actions(first).apply(plan)]);
    expect(tabs).toMatchObject([{ status: 'fulfilled' }, { reason: { code: 'plan_used' } }]);
    const after = snapshotFolder(place.home);
    expect(readFileSync(join(place.workspace, 'run.sh'), 'utf8')).toBe('echo 1\n');
    expect(await statuses(first)).toEqual(['undone', 'undone']);
    await first.close();

    const app = await runningApp(place);
    const { apply, undo, run } = actions(app);
    await expect(apply(plan)).rejects.toMatchObject({ code: 'plan_used' });
    await run({ kind: 'empty-trash' });
    const undone = await undo(tabs[0].value);
    expect(snapshotFolder(place.home)).toEqual(before);
    expect(await statuses(app)).toEqual(['active', 'active']);
    await expect(undo(tabs[0].value)).rejects.toMatchObject({ code: 'not_undoable' });
    await undo(undone);
    expect(snapshotFolder(place.home)).toEqual(after);
    expect(await app.api.all(listOperations)).toMatchObject([
      { kind: 'rewind', reverses: false, undoes: undone.operationId, undoable: true },
      { kind: 'rewind', reverses: true, undoable: false },
      { kind: 'empty-trash', final: true, undoable: false },
      { kind: 'rewind', undoneBy: undone.operationId, counts: { write: 2, delete: 1, status: 2 } },
    ]);
  });

  test('leaves everything as it was when it fails after any step', async () => {
    const place = await scene(source);
    const before = snapshotFolder(place.home);
    const app = await runningApp(place);
    let count = 0;
    for (let failed = true; failed; ) {
      expect(snapshotFolder(place.home)).toEqual(before);
      expect(await statuses(app)).toEqual(['active', 'active']);
      const stop = faultAfter(app, ++count, diskFull);
      const result = await actions(app)
        .run(await rewindAll(app))
        .catch((error) => error.code);
      failed = stop();
      expect(result === 'no_space').toBe(failed);
    }
    expect(count).toBe(source === 'dsh-dock' ? 8 : 6);
    const states = (await app.api.all(listOperations)).map(({ state }) => state);
    expect(states).toEqual(['done', ...Array(count - 1).fill('rolled-back')]);
  });
});

test('the next start rolls back a restore that stopped after any step, and completes one that had made them all', async () => {
  const place = await scene('claude-code');
  const before = snapshotFolder(place.home);
  let app = await runningApp(place);
  let count = 0;
  while ((await statuses(app))[0] === 'active') {
    expect(snapshotFolder(place.home)).toEqual(before);
    expect(await crashAfter(app, ++count, async () => actions(app).run(await rewindAll(app)))).toBe(true);
    app = await runningApp(place);
  }
  expect(count).toBeGreaterThan(2);
  expect([readFileSync(join(place.workspace, 'run.sh'), 'utf8'), await statuses(app)]).toEqual([
    'echo 1\n',
    ['undone', 'undone'],
  ]);
  const [last] = await app.api.all(listOperations);
  await actions(app).undo({ operationId: last.id });
  expect(snapshotFolder(place.home)).toEqual(before);
});

test('what recovery has put back can be applied after all', async () => {
  const place = await scene('claude-code');
  const first = await runningApp(place);
  await crashAfter(first, 1, async () => actions(first).run(await rewindAll(first)));
  const app = await runningApp(place);
  const [recovered] = await app.api.all(listOperations);
  expect(recovered).toMatchObject({ state: 'rolled-back', undoable: true });
  await actions(app).undo({ operationId: recovered.id });
  expect([readFileSync(join(place.workspace, 'run.sh'), 'utf8'), await statuses(app)]).toEqual([
    'echo 1\n',
    ['undone', 'undone'],
  ]);
});

test.each([
  ['has edited a file', 'by hand\n'],
  ['has finished one file by hand', 'echo 1\n'],
])('recovery touches nothing once the user %s, and says so', async (_what, text) => {
  const place = await scene('claude-code');
  const first = await runningApp(place);
  await crashAfter(first, 1, async () => actions(first).run(await rewindAll(first)));
  writeFileSync(join(place.workspace, 'run.sh'), text);
  const asLeft = snapshotFolder(place.workspace);
  const app = await runningApp(place);
  expect(snapshotFolder(place.workspace)).toEqual(asLeft);
  expect(await app.api.all(listOperations)).toMatchObject([
    { state: 'incomplete', failure: expect.stringContaining('worked on since') },
  ]);
});

test('a plan is stale, and an undo conflicts, once a file, a link or a status has changed', async () => {
  const place = await scene('claude-code');
  const app = await runningApp(place);
  const { plan, apply, undo, run } = actions(app);
  const request = await rewindAll(app);
  const script = join(place.workspace, 'run.sh');
  const [src, outside] = [join(place.workspace, 'src'), join(place.home, 'outside')];
  const meddlings = [
    [() => writeFileSync(script, 'by hand\n'), () => writeFileSync(script, 'echo 3\n')],
    [() => linkSync(script, outside), () => rmSync(outside)],
    [
      () => [renameSync(src, outside), symlinkSync(outside, src, 'junction')],
      () => [unlinkSync(src), renameSync(outside, src)],
    ],
  ];
  for (const [meddle, mend] of meddlings) {
    const planned = await plan(request);
    meddle();
    const before = snapshotFolder(place.home);
    await expect(apply(planned)).rejects.toMatchObject({ code: 'plan_stale' });
    expect(snapshotFolder(place.home)).toEqual(before);
    mend();
  }
  const keeping = { kind: 'keep', checkpointId: (await app.timeline('Live'))[1].id };
  const second = await plan(keeping);
  const kept = await run(keeping);
  await expect(apply(second)).rejects.toMatchObject({ code: 'plan_stale' });
  await undo(kept);

  const done = await run(request);
  writeFileSync(script, 'by hand\n');
  const before = snapshotFolder(place.home);
  await expect(run({ ...request, kind: 'redo' })).rejects.toMatchObject({ code: 'plan_blocked' });
  await expect(undo(done)).rejects.toMatchObject({ code: 'conflict', message: expect.stringContaining(script) });
  expect(snapshotFolder(place.home)).toEqual(before);
});

test("an undo goes through after the dock's record has been pinned, and leaves the pin", async () => {
  const app = await runningApp(await scene('dsh-dock'));
  const done = await actions(app).run(await rewindAll(app));
  await app.api.call(pinCheckpoint, { params: { id: (await app.timeline('Live'))[0].id } });
  await actions(app).undo(done);
  expect(await app.timeline('Live')).toMatchObject([{ status: 'active', expiresInTurns: null }, { status: 'active' }]);
});

test('folders that were made for a file go again, unless something else is in them', async () => {
  const name = `${'长'.repeat(83)}.txt`;
  const place = testHome();
  await place.record('claude-code', 'Live', [{ prompt: 'Add', writes: { [`a/b/${name}`]: '', 'c/d.txt': 'd' } }]);
  const app = await runningApp(place);
  const [{ id: checkpointId }] = await app.timeline('Live');
  const folder = join(place.home, 'copies', 'one');
  const done = await actions(app).run({ kind: 'save-copy', checkpointId, folder });
  expect(existsSync(join(folder, 'a', 'b', name))).toBe(true);
  const { steps } = await app.api.call(getOperation, { params: { id: done.operationId } });
  expect(steps.map(({ type }) => type)).toEqual(['create', 'create']);
  mkdirSync(join(folder, 'c', 'mine'));
  await actions(app).undo(done);
  expect(foldersIn(folder)).toEqual(['c', join('c', 'mine')]);
});
