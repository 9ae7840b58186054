import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY_MS } from '../../../shared/expiry.ts';
import type { StoreAdapter } from '../store-adapter.ts';
import { writeDated } from '../support/building.ts';
import { cleanupOf } from '../testing/outcomes.ts';
import { START_MS } from '../testing/store-home.ts';
import { cline } from './adapter.ts';
import { scratchNameOf } from './manifest.ts';
import { project } from './testing/scene.ts';

const adapter: StoreAdapter = cline;

function stopped() {
  const { place, session } = project({ a: 'a0' });
  const work = session().prompt('Go').edit({ path: 'a', old_text: '0', new_text: '1' }, 'Edited', {}).save();
  const scratch = join(place.store.root, 'checkpoint-scratch', scratchNameOf(place.workspace, work.id));
  writeDated(join(scratch, 'index'), 'DIRC', START_MS);
  return { place, work, scratch };
}

test('only the scratch index goes, and only once its session has ended and it is a day old', async () => {
  const { place, work, scratch } = stopped();
  expect(await cleanupOf(adapter, place, [work.id])).toEqual({ paths: [scratch], kept: [] });
  work.save({ status: 'idle', pid: process.pid });
  expect(await cleanupOf(adapter, place)).toEqual({ paths: [], kept: ['open'] });
  work.save();
  writeDated(join(scratch, 'index'), 'DIRC', Date.now());
  expect(await cleanupOf(adapter, place)).toEqual({ paths: [], kept: ['recent'] });
});

test.each<[string, object, number]>([
  ['session file', { version: 2 }, 1],
  ['conversation', {}, 2],
  ['kind of checkpoint', { metadata: { checkpoint: { history: [{ ref: 'r', createdAt: 1, kind: 'pack' }] } } }, 1],
])('a newer %s is named, gives no bytes and stops all cleaning', async (_, manifest, version) => {
  const { place, work } = stopped();
  const { scan } = await place.scan(work.save(manifest, version).id);
  expect(scan.problems).toMatchObject([{ code: 'unknown-format', detail: expect.stringContaining('newer Cline') }]);
  expect(scan.turns).toMatchObject([{ prompt: 'Go', unrecorded: true }]);
  expect(await work.sides()).toEqual({});
  expect(await cleanupOf(adapter, place)).toEqual({ paths: [], kept: ['unsupported'] });
});

test('a session is in mid-turn by its own word, until that word is stale', async () => {
  const { place, work } = stopped();
  const midTurn = async (status: string, afterMs: number) => {
    const { entry } = await place.scan(work.save({ status, pid: process.pid }).id);
    return (await adapter.midTurn(place.store, entry, entry.modifiedAtMs + afterMs))?.by;
  };
  expect(await midTurn('running', DAY_MS / 2)).toBe('marker');
  expect(await midTurn('running', 2 * DAY_MS)).toBeUndefined();
  expect(await midTurn('idle', 0)).toBeUndefined();
});

test.each([
  [{}, '/h/.cline/data'],
  [{ CLINE_DIR: '/c', CLINE_DATA_DIR: '' }, '/c/data'],
  [{ CLINE_DIR: '/c', CLINE_DATA_DIR: '/d' }, '/d'],
])('is found by %j', (variables, root) => {
  expect(cline.locate({ home: '/h', variables, platform: 'linux' })).toEqual([root]);
});
