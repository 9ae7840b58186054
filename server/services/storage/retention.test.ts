import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { pinCheckpoint } from '../../../shared/api/pins.ts';
import { createPlan, listOperations, undoOperation } from '../../../shared/api/plans.ts';
import {
  getRetention,
  isGoing,
  previewRetention,
  previewSessionRetention,
  putRetention,
} from '../../../shared/api/retention.ts';
import { getStorage } from '../../../shared/api/storage.ts';
import { DAY_MS } from '../../../shared/expiry.ts';
import { slugOf } from '../../stores/claude-code/layout.ts';
import { writeDated } from '../../stores/support/building.ts';
import { START_MS } from '../../stores/testing/store-home.ts';
import { snapshotFolder } from '../../testing/folders.ts';
import { type RunningApp, runningApp, testHome } from '../../testing/running-app.ts';
import { planAndApply } from './testing/cleanup-checks.ts';

const OFF = { keepLatest: null, maxAgeDays: null, maxBytes: null, auto: false, overrides: [] };

/** The same 10 kB for the same number, and no smaller when compressed. */
const version = (number: number) => createHash('shake256', { outputLength: 10_000 }).update(String(number)).digest();
const turnsOf = (...numbers: number[]) =>
  numbers.map((number) => ({ prompt: `To ${number}`, writes: { 'a.bin': version(number) } }));
const checkpointBytes = async ({ api }: RunningApp) =>
  (await api.call(getStorage)).agents.reduce((sum, { categories }) => sum + categories.checkpoints, 0);

test('is off until chosen, changes only the keys given, and refuses what it cannot mean', async () => {
  const place = testHome();
  await place.record('claude-code', 'Cart', turnsOf(1, 2, 3));
  const first = await runningApp(place);
  expect(await first.api.call(getRetention)).toEqual(OFF);
  expect(await first.api.call(createPlan, { body: { kind: 'retention' } })).toMatchObject({ steps: [], skipped: [] });
  await first.api.call(putRetention, { body: { keepLatest: 10, maxAgeDays: 30 } });
  await first.api.call(putRetention, { body: { maxAgeDays: null, maxBytes: 5000 } });
  const twice = Array(2).fill({ workspace: '/shop', keepLatest: 1, maxAgeDays: null, maxBytes: null });
  const refused = [
    { keepLatest: 0 },
    { keepLatest: 1.5 },
    { maxAgeDays: 0 },
    { maxBytes: -1 },
    { auto: 'yes' },
    { keep: 5 },
  ];
  for (const body of [...refused, { overrides: twice }] as object[]) {
    await expect(first.api.call(putRetention, { body })).rejects.toMatchObject({ code: 'bad_request' });
  }
  await first.close();
  expect(await (await runningApp(place)).api.call(getRetention)).toEqual({ ...OFF, keepLatest: 10, maxBytes: 5000 });
});

test('our own changes to records do not make a session look recently used', async () => {
  const place = testHome();
  await place.record('dsh-dock', 'Cart', turnsOf(1, 2, 3, 4, 5));
  const app = await runningApp(place);
  const [first] = await app.timeline('Cart');
  await app.api.call(pinCheckpoint, { params: { id: first.id } });
  for (const keepLatest of [2, 1]) {
    await app.api.call(putRetention, { body: { keepLatest } });
    await planAndApply(app, { kind: 'retention' });
  }
  expect((await app.timeline('Cart')).map(({ cleaned }) => cleaned)).toEqual([false, true, true, true, false]);
});

test('previews an unsaved policy with a reason for each checkpoint, and honours a workspace with its own', async () => {
  const place = testHome();
  const blog = join(place.home, 'projects', 'blog');
  writeDated(join(blog, 'README.md'), '', START_MS);
  await place.record('claude-code', 'Cart', [...turnsOf(1, 2), { prompt: 'Only talk' }, ...turnsOf(3, 4, 5)]);
  await place.record('claude-code', 'Blog', turnsOf(6, 7, 8), blog);
  const app = await runningApp(place);
  const cart = await app.timeline('Cart');
  await app.api.call(pinCheckpoint, { params: { id: cart[0]?.id ?? '' } });
  const before = snapshotFolder(place.home);

  const policy = {
    keepLatest: 1,
    overrides: [{ workspace: blog, keepLatest: null, maxAgeDays: null, maxBytes: null }],
  };
  const preview = await app.api.call(previewRetention, { body: { policy, measure: true } });
  expect(preview).toMatchObject({
    items: [{ title: 'Cart' }, { title: 'Blog', counts: { 'no-limit': 3 } }],
    counts: { pinned: 1, empty: 1, 'past-latest': 3, 'within-limits': 1, 'no-limit': 3 },
    losingSources: ['claude-code'],
  });
  const turns = await app.api.all(previewSessionRetention, {
    params: { id: cart[0]?.sessionId ?? '' },
    body: { policy },
  });
  expect(turns.map(({ verdict }) => verdict)).toEqual([
    'within-limits',
    'past-latest',
    'past-latest',
    'empty',
    'past-latest',
    'pinned',
  ]);
  expect([await app.api.call(getRetention), snapshotFolder(place.home)]).toEqual([OFF, before]);

  await app.api.call(putRetention, { body: policy });
  const { plan } = await planAndApply(app, { kind: 'retention' });
  // Version 1 is the pinned turn's after and version 4 the last turn's before.
  expect([plan.freedBytes, preview.freedBytes]).toEqual([20_000, 20_000]);
  expect(plan.skipped).toContainEqual(expect.objectContaining({ reason: 'pinned', checkpointId: cart[0]?.id }));
});

test('a size limit takes the oldest turns of any store, and no more of them than it must', async () => {
  const place = testHome();
  await place.record('claude-code', 'Old', turnsOf(1, 2, 3, 4));
  await place.record('dsh-dock', 'Middle', turnsOf(5, 6, 7, 8));
  await place.record('claude-code', 'New', turnsOf(9, 10, 11));
  const app = await runningApp(place);
  const maxBytes = (await checkpointBytes(app)) - 45_000;
  await app.api.call(putRetention, { body: { maxBytes } });
  const { plan } = await planAndApply(app, { kind: 'retention' });
  expect(new Set(plan.steps.map(({ title }) => title))).toEqual(new Set(['Old', 'Middle']));
  expect(maxBytes - (await checkpointBytes(app))).toSatisfy((spare: number) => spare >= 0 && spare < 10_000);
  expect((await app.api.call(createPlan, { body: { kind: 'retention' } })).steps).toEqual([]);
});

test.each(['claude-code', 'dsh-dock'])(
  'on %s no policy takes a pinned or shared byte, and a looser one takes no more',
  async (source) => {
    const place = testHome();
    const histories = fc.sample(fc.array(fc.nat(9), { minLength: 4, maxLength: 7 }), 4);
    for (const [number, history] of histories.entries()) {
      const { session } = await place.record(source, `Session ${number}`);
      for (const [position, turn] of turnsOf(...history).entries()) {
        await session.turn({ ...turn, atMs: START_MS - (40 - 8 * number - position) * DAY_MS });
      }
    }
    const app = await runningApp(place, { now: () => Date.now() + DAY_MS });
    const timelines = await Promise.all(histories.map((_, number) => app.timeline(`Session ${number}`)));
    const pinnedIds = [timelines[0]?.[1]?.id ?? '', timelines[2]?.[0]?.id ?? ''];
    for (const id of pinnedIds) await app.api.call(pinCheckpoint, { params: { id } });
    const files = snapshotFolder(place.home);
    const needs = new Map<string, string[]>();
    for (const { id, sessionId } of timelines.flat()) {
      const { files: changes } = await app.services.checkpoints.detail(id);
      const sides = changes.flatMap(({ before, after }) => [before, after]);
      // The dock shares content among sessions; Claude Code keeps a copy for each.
      const scope = source === 'dsh-dock' ? '' : app.services.history.sessions.get(sessionId).nativeId;
      needs.set(
        id,
        sides.flatMap((side) => (side.state === 'present' ? `${scope} ${side.contentId}` : [])),
      );
    }
    const holders = (need: string) => {
      const [scope = '', contentId = ''] = need.split(' ');
      return Object.keys(files).filter(
        (path) => path.startsWith('.') && path.includes(scope) && files[path]?.startsWith(contentId),
      );
    };

    async function removedBy(limits: object): Promise<string[]> {
      await app.api.call(putRetention, { body: limits });
      const { steps } = await app.api.call(createPlan, { body: { kind: 'retention' } });
      const trashed = steps.flatMap(({ type, path = '' }) => (type === 'trash' ? path : []));
      const removed = Object.keys(files).filter((file) =>
        trashed.some((path) => `${join(place.home, file)}${sep}`.startsWith(path + sep)),
      );
      for (const [{ sessionId = '' } = {}] of timelines) {
        for (const { id, verdict } of await app.api.all(previewSessionRetention, {
          params: { id: sessionId },
          body: {},
        })) {
          if (pinnedIds.includes(id)) expect(verdict).toBe('pinned');
          if (isGoing(verdict)) continue;
          for (const stored of (needs.get(id) ?? []).map(holders).filter((paths) => paths.length > 0)) {
            expect(removed).not.toEqual(expect.arrayContaining(stored));
          }
        }
      }
      return removed;
    }
    expect([...needs.values()].flat().flatMap(holders).length).toBeGreaterThan(20);
    const limit = (max: number) => fc.option(fc.integer({ min: 1, max }), { freq: 3 });
    const anyLimits = fc.record({
      keepLatest: limit(5),
      maxAgeDays: limit(40),
      maxBytes: limit(await checkpointBytes(app)),
    });
    let removals = 0;
    await fc.assert(
      fc.asyncProperty(anyLimits, fc.integer({ min: 2, max: 4 }), async (strict, factor) => {
        const loose = Object.fromEntries(
          Object.entries(strict).map(([name, value]) => [name, value && Math.ceil((value * factor) / 2)]),
        );
        const removed = await removedBy(strict);
        removals += removed.length;
        expect(removed).toEqual(expect.arrayContaining(await removedBy(loose)));
      }),
      { numRuns: 12 },
    );
    expect(removals).toBeGreaterThan(0);
  },
);

test('runs by itself only when told to, and logs nothing when there is nothing to do', async () => {
  const place = testHome();
  await place.record('claude-code', 'Cart', turnsOf(1, 2, 3, 4));
  const { api, services } = await runningApp(place, { keepUp: true });
  await api.call(putRetention, { body: { keepLatest: 1 } });
  expect(services.retention.isAutomatic()).toBe(false);

  await api.call(putRetention, { body: { auto: true } });
  const logged = [{ kind: 'retention', automatic: true, state: 'done', undoable: true }];
  await vi.waitFor(async () => expect(await api.all(listOperations)).toMatchObject(logged), {
    timeout: 90_000,
    interval: 200,
  });
  await services.operations.exclusively(() => {});
  await services.operations.runAutomatically({ kind: 'retention' });
  const operations = await api.all(listOperations);
  expect(operations).toMatchObject(logged);
  expect(operations[0].subject.limits).toMatchObject({ keepLatest: 1 });

  // What the user puts back stays back, until they apply the policy themselves.
  await api.call(undoOperation, { params: { id: operations[0].id } });
  const putBack = snapshotFolder(place.home);
  await services.operations.runAutomatically({ kind: 'retention', sparePutBack: true });
  expect(snapshotFolder(place.home)).toEqual(putBack);
  expect((await api.call(createPlan, { body: { kind: 'retention' } })).steps).not.toEqual([]);
});

test('counts nothing as going in a session whose own rewind would do harm without it', async () => {
  const place = testHome();
  const { session } = await place.record('claude-code', 'Cart', turnsOf(1, 2, 3));
  const log = join(place.home, '.claude', 'projects', slugOf(place.workspace), `${session.nativeId}.jsonl`);
  writeDated(log, readFileSync(log, 'utf8').replaceAll('2.1.358', '2.1.150'), place.tick());
  const { api } = await runningApp(place);
  const preview = await api.call(previewRetention, { body: { policy: { keepLatest: 1 }, measure: true } });
  expect([preview.counts, preview.freedBytes]).toEqual([{ unsupported: 3 }, 0]);
});
