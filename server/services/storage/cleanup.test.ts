import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { listSessions } from '../../../shared/api/history.ts';
import { applyPlan, createPlan, getTrash, undoOperation } from '../../../shared/api/plans.ts';
import { listStores } from '../../../shared/api/status.ts';
import { getReclaimable, getStorage, listAgentSettings, listSessionUsage } from '../../../shared/api/storage.ts';
import { losingSources } from '../../../shared/cleanup-groups.ts';
import { setFileTime, writeDated } from '../../stores/support/building.ts';
import { MINUTE_MS, START_MS } from '../../stores/testing/store-home.ts';
import { snapshotFolder } from '../../testing/folders.ts';
import { runningApp, testHome } from '../../testing/running-app.ts';
import { expectSafeRemoval, freshApp, planAndApply, readEverything } from './testing/cleanup-checks.ts';

const edit = (text: string | Uint8Array) => ({ prompt: 'Edit', writes: { 'a.txt': text } });

test('side folders without a transcript are leftovers, with the evidence and the size', async () => {
  const place = testHome();
  await place.record('claude-code', 'Live', [edit('a1\n')]);
  const id = randomUUID();
  const files = [
    `projects/-p/${id}/subagents/agent-1.jsonl`,
    `projects/-p/${id}/tool-results/1.txt`,
    `session-env/${id}/env`,
  ];
  for (const file of files.map((path) => join(place.home, '.claude', path))) {
    writeDated(file, 'x'.repeat(1000), START_MS);
    setFileTime(dirname(dirname(file)), START_MS);
  }
  const app = await freshApp(place);
  expect((await app.api.call(getReclaimable)).items).toMatchObject([
    { deletedBecause: 'leftovers-only', freedBytes: 3000 },
  ]);
  const plan = await expectSafeRemoval(app, place, { kind: 'cleanup' }, await readEverything(app));
  expect([plan.freedBytes, losingSources(plan)]).toEqual([3000, []]);
});

test('a deleted session stays while a file deep in its old folders is still written to', async () => {
  const place = testHome();
  await place.record('claude-code', 'Live', [edit('a1\n')]);
  const log = join(place.home, '.claude', `projects/-p/${randomUUID()}/subagents/agent-1.jsonl`);
  writeDated(log, '{}\n', START_MS);
  setFileTime(dirname(dirname(log)), START_MS);
  const app = await runningApp(place);
  const preview = await app.api.call(createPlan, { body: { kind: 'cleanup' } });
  expect(preview.steps).toHaveLength(1);

  writeFileSync(log, '{}\n{}\n');
  const { skipped } = await app.api.call(applyPlan, { params: { id: preview.id } });
  expect([skipped.map(({ reason }) => reason), existsSync(log)]).toEqual([['recent'], true]);
});

test('any idle session can be chosen, with a warning; a running or recent one is skipped', async () => {
  const place = testHome({ 'a.txt': 'a0\n' });
  await place.record('claude-code', 'Idle', [edit('a1\n')]);
  for (const [title, minutesAgo] of [
    ['Recent', 40],
    ['Running', 1],
  ] as const) {
    const { session } = await place.record('claude-code', title);
    await session.turn({ ...edit(title), atMs: Date.now() - minutesAgo * MINUTE_MS });
  }
  const app = await runningApp(place);
  const conversations = snapshotFolder(join(place.home, '.claude', 'projects'));
  expect((await app.api.call(createPlan, { body: { kind: 'cleanup' } })).steps).toEqual([]);

  const sessionIds = (await app.api.all(listSessions)).map(({ id }) => id);
  const { plan } = await planAndApply(app, { kind: 'cleanup', sessionIds });
  expect(plan).toMatchObject({
    steps: [{ title: 'Idle' }],
    skipped: [
      { title: 'Running', reason: 'running' },
      { title: 'Recent', reason: 'recent' },
    ],
    blockers: [],
  });
  expect(losingSources(plan)).toEqual(['claude-code']);
  expect(snapshotFolder(join(place.home, '.claude', 'projects'))).toEqual(conversations);
});

test('an empty choice, an unknown id and a mistyped key never mean everything', async () => {
  const place = testHome({ 'a.txt': 'a0\n' });
  await (await place.record('claude-code', 'Gone', [edit('a1\n')])).session.delete();
  const { api } = await runningApp(place);
  const plan = (more: object) => api.call(createPlan, { body: { kind: 'cleanup', ...more } });
  expect((await plan({})).steps).not.toEqual([]);
  expect((await plan({ sessionIds: [] })).steps).toEqual([]);
  await expect(plan({ sessionIds: ['unknown'] })).rejects.toMatchObject({ code: 'not_found' });
  await expect(plan({ sessionId: 'one' })).rejects.toMatchObject({ code: 'bad_request' });
});

test('content shared by hash is counted once, and is promised only when all who hold it go', async () => {
  const place = testHome();
  const [withLive, amongDeleted] = [randomBytes(40_000), randomBytes(20_000)];
  const create = (name: string, bytes: Uint8Array) => ({ prompt: `Add ${name}`, writes: { [name]: bytes } });
  await place.record('dsh-dock', 'Live', [create('a', withLive)]);
  for (const name of ['b', 'c']) {
    const { session } = await place.record('dsh-dock', name, [
      create(`${name}1`, withLive),
      create(`${name}2`, amongDeleted),
    ]);
    await session.delete();
  }
  const app = await freshApp(place);
  const { agents, reclaimableBytes } = await app.api.call(getStorage);
  const kilobytes = (bytes = 0) => Math.floor(bytes / 10_000) * 10;
  expect([agents[0]?.categories.checkpoints, reclaimableBytes].map(kilobytes)).toEqual([60, 20]);
  expect((await app.api.all(listSessionUsage)).map(({ checkpointBytes }) => kilobytes(checkpointBytes))).toEqual([
    0, 0, 0,
  ]);
  const { items, jointBytes } = await app.api.call(getReclaimable);
  expect(kilobytes(jointBytes)).toBe(20);

  const live = (await readEverything(app)).filter(({ session }) => session.title === 'Live');
  const one = await expectSafeRemoval(app, place, { kind: 'cleanup', sessionIds: [items[0]?.id ?? ''] }, live);
  expect(one).toMatchObject({ freedBytes: items[0]?.freedBytes, skipped: [{ reason: 'shared' }] });
  expect((await expectSafeRemoval(app, place, { kind: 'cleanup' }, live)).freedBytes).toBe(reclaimableBytes);
});

test.each([
  ['missing', () => {}],
  ['not a folder', (path: string) => writeFileSync(path, '')],
  ['a link to a disk that is not mounted', (path: string) => symlinkSync(`${path}-unmounted`, path, 'junction')],
])('when the sessions folder is %s, nothing is called deleted or cleaned', async (state, replace) => {
  const place = testHome({ 'a.txt': 'a0\n' });
  await place.record('claude-code', 'Cart', [edit('a1\n')]);
  await place.record('dsh-dock', 'Blog', [edit('a2\n')]);
  const app = await runningApp(place);
  for (const folder of [join(place.home, '.claude', 'projects'), join(place.home, '.dsh', 'sessions')]) {
    renameSync(folder, join(place.home, randomUUID()));
    replace(folder);
  }
  await app.rescan();

  const sessions = await app.api.all(listSessions);
  expect(sessions.map(({ state }) => state)).toEqual(['live', 'live']);
  const partial = (await app.api.all(listStores)).filter(
    ({ health, problemCount }) => health === 'partial' && problemCount > 0,
  );
  // The logs are all that `dsh-log` has, so without their folder it is simply not there.
  const ofLogs = state === 'missing' ? [] : ['dsh-log'];
  expect(partial.map(({ source }) => source)).toEqual(['claude-code', 'dsh-dock', ...ofLogs]);
  expect((await app.api.call(getStorage)).reclaimableBytes).toBe(0);
  for (const sessionIds of [undefined, sessions.map(({ id }) => id)]) {
    const plan = await app.api.call(createPlan, { body: { kind: 'cleanup', sessionIds } });
    expect(plan).toMatchObject({
      steps: [],
      blockers: [],
      skipped: [{ reason: 'unreadable' }, { reason: 'unreadable' }],
    });
  }
});

test('with no room to record a measurement, the totals are still given', async () => {
  const place = testHome();
  await place.record('claude-code', 'Cart', [edit('a1\n')]);
  const app = await runningApp(place);
  const { $client: state } = app.services.state;
  state.function('write_to_full_disk', () => {
    throw Object.assign(new Error('database or disk is full'), { code: 'SQLITE_FULL' });
  });
  state.exec('create temp trigger full before insert on storage_history begin select write_to_full_disk(); end');
  writeDated(join(place.home, '.claude', 'debug', 'big.log'), '12345', START_MS);
  await app.rescan();
  expect((await app.api.call(getStorage)).agents[0]?.categories.logs).toBe(5);
});

test('delete now bypasses the trash, and is final', async () => {
  const place = testHome({ 'a.txt': 'a0\n' });
  const { session } = await place.record('claude-code', 'Gone', [edit('a1\n')]);
  await session.delete();
  const app = await runningApp(place);
  const { plan, operationId } = await planAndApply(app, { kind: 'cleanup', deleteNow: true });
  expect(plan.final).toBe(true);
  expect(existsSync(join(place.home, '.claude', 'file-history', session.nativeId))).toBe(false);
  expect((await app.api.call(getTrash)).totalBytes).toBe(0);
  await expect(app.api.call(undoOperation, { params: { id: operationId } })).rejects.toMatchObject({
    code: 'not_undoable',
  });
});

test("changes an agent's own setting through a plan, and keeps the rest of its file", async () => {
  const place = testHome();
  await place.record('claude-code', 'Cart', [edit('a1\n')]);
  const file = join(place.home, '.claude', 'settings.json');
  const saved = (days: number, model = '模型') =>
    `\uFEFF{\r\n\t"model": "${model}",\r\n\t"cleanupPeriodDays": ${days}\r\n}\r\n`;
  writeFileSync(file, saved(20));
  const { api } = await runningApp(place);
  const [store] = await api.all(listAgentSettings);
  expect(store?.settings).toMatchObject([{ key: 'cleanupPeriodDays', value: 20, isDefault: false }]);
  const plan = (cleanupPeriodDays: number) =>
    api.call(createPlan, {
      body: { kind: 'agent-settings', storeId: store?.storeId ?? '', values: { cleanupPeriodDays } },
    });
  await expect(plan(0)).rejects.toMatchObject({ code: 'bad_request' });

  const stale = await plan(365);
  expect(stale.cleanup?.settings).toMatchObject([
    { value: 20, newValue: 365, restartNote: { en: expect.any(String) } },
  ]);
  writeFileSync(file, saved(20, 'other'));
  await expect(api.call(applyPlan, { params: { id: stale.id } })).rejects.toMatchObject({ code: 'plan_stale' });
  const { operationId } = await api.call(applyPlan, { params: { id: (await plan(365)).id } });
  expect(readFileSync(file, 'utf8')).toBe(saved(365, 'other'));
  writeFileSync(file, saved(365, 'later'));
  await api.call(undoOperation, { params: { id: operationId } });
  expect(readFileSync(file, 'utf8')).toBe(saved(20, 'later'));

  writeFileSync(file, '{"model": ');
  expect(await api.all(listAgentSettings)).toMatchObject([{ settings: [], failure: expect.stringContaining(file) }]);
});
