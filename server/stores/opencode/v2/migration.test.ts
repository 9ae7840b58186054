import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pinCheckpoint } from '../../../../shared/api/pins.ts';
import { runningApp, testHome } from '../../../testing/running-app.ts';
import { cleanupOf, recorder, sidesOf } from '../../testing/outcomes.ts';
import { MINUTE_MS, START_MS } from '../../testing/store-home.ts';
import { openCode } from '../adapter.ts';
import { openCodeBuilder } from '../builder.ts';
import { gitDirOf, runSql } from '../testing/store-edits.ts';
import { migrate, v2Session } from '../testing/v2-store.ts';

const minute = (count: number) => START_MS + count * MINUTE_MS;

async function upgraded(phase?: string) {
  const old = await recorder(openCode, openCodeBuilder)({ a: '0\n' }, { a: '1\n' }, { a: '2\n' });
  const { place, id } = old;
  const before = await place.scan(id);
  migrate(place.home, minute(10), phase);
  const current = v2Session(place.home, { uuid: '', title: '', workspace: place.workspace, atMs: minute(10) }, id);
  const prompts = async () => (await place.scan(id)).scan.turns.map(({ prompt }) => prompt);
  return { ...old, before, current, prompts };
}

test('a pinned turn keeps its id and its pin, and is listed once', async () => {
  const place = testHome({ a: '0' });
  const { session } = await place.record('opencode', 'Work', [{ prompt: 'Old', writes: { a: '1' } }]);
  const app = await runningApp(place);
  const id = (await app.timeline('Work'))[0]?.id ?? '';
  await app.api.call(pinCheckpoint, { params: { id } });
  migrate(place.home, place.tick());
  const script = { uuid: '', title: '', workspace: place.workspace, atMs: place.tick() };
  await v2Session(place.home, script, session.nativeId).turn({ prompt: 'New', atMs: place.tick(), writes: { a: '2' } });
  await app.rescan();
  expect(await app.timeline('Work')).toMatchObject([
    { id, pinned: true },
    { prompt: 'New', parentId: id },
  ]);
});

test('copied turns are just as they were, stop expiring, and keep their stored diffs', async () => {
  const { place, id, before } = await upgraded();
  const { entry, scan } = await place.scan(id);
  expect(scan.turns).toEqual(before.scan.turns);
  expect(entry.expiry).toEqual({});
  rmSync(join(gitDirOf(place), 'objects'), { recursive: true });
  expect(await sidesOf(place, id, 0)).toEqual({ a: ['0\n (from-log-text)', '1\n (from-log-text)'] });
});

test('a new title and an undo in version 2 count, although the old tables never hear of them', async () => {
  const { place, id, turnIds, current, prompts } = await upgraded();
  runSql(place, "update session_v2 set title = 'Renamed'");
  runSql(place, 'delete from session_message where id >= ?', turnIds[1]);
  await current.turn({ prompt: 'Instead', atMs: minute(11), writes: { a: '3\n' } });
  expect(await prompts()).toEqual(['Turn 1', 'Instead']);
  expect((await place.scan(id)).scan.session?.title).toBe('Renamed');
});

test('what version 1 writes afterwards is listed too', async () => {
  const { place, id, session, current, prompts } = await upgraded();
  await session.turn({ prompt: 'In 1', atMs: minute(11), writes: { a: '3\n' } });
  expect((await place.scan(id)).entry.expiry.turnAgeMs).toBeDefined();
  await current.turn({ prompt: 'In 2', atMs: minute(12), writes: { a: '4\n' } });
  await session.turn({ prompt: 'In 1 again', atMs: minute(13), writes: { a: '5\n' } });
  expect(await prompts()).toEqual(['Turn 1', 'Turn 2', 'In 1', 'In 2', 'In 1 again']);
  await place.startSession('Later', minute(14));
  expect((await place.list()).sessions.map(({ state }) => state)).toEqual(['live', 'live']);
});

test.each([
  ['completed', 'deleted'],
  ['sessions', 'live'],
])('in the phase %s, a session without a copy is %s, and keeps its snapshots', async (phase, state) => {
  const { place, id, current } = await upgraded(phase);
  await current.delete();
  expect((await place.scan(id)).entry.state).toBe(state);
  expect(await cleanupOf(openCode, place, [id])).toEqual({ paths: [], kept: ['unsupported'] });
});
