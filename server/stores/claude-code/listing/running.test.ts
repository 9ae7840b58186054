import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DAY_MS } from '../../../../shared/expiry.ts';
import { isLinux } from '../../../testing/system.ts';
import type { StoreAdapter } from '../../store-adapter.ts';
import { setFileTime, writeDated } from '../../support/building.ts';
import { MINUTE_MS } from '../../testing/store-home.ts';
import { claudeCode } from '../adapter.ts';
import { threeTurns } from '../testing/scene.ts';

const adapter: StoreAdapter = claudeCode;
const CONTAINER = 'linux:another-machine:pid:[1]';

function session(version = '2.1.358') {
  const { scene, place } = threeTurns({ version });
  const markerFile = join(place.store.root, 'sessions', '1.json');
  mkdirSync(dirname(markerFile));
  return {
    scene,
    markerFile,
    mark: (marker: object, agoMs = 0) =>
      writeDated(markerFile, JSON.stringify({ pid: process.pid, sessionId: scene.id, ...marker }), Date.now() - agoMs),
    beginTurn(agoMs: number) {
      scene.clockMs = Date.now() - agoMs;
      scene.prompt('More');
      scene.call('Read', { file_path: scene.pathOf('a.txt') });
      scene.flush();
    },
    async state(nowMs = Date.now()) {
      const [entry] = (await adapter.list(place.store, nowMs)).sessions;
      return [entry?.running, entry && (await adapter.midTurn(place.store, entry, nowMs))];
    },
  };
}

test.each([
  ['busy', true],
  ['waiting', true],
  ['idle', false],
  ['shell', false],
])('a live marker that says %s is in mid-turn: %s', async (status, isMidTurn) => {
  const { mark, markerFile, state } = session();
  mark({ status });
  expect(await state()).toEqual([true, isMidTurn ? { by: 'marker', file: markerFile, pid: process.pid } : null]);
});

test('the marker of a process that has ended does not count', async () => {
  const { mark, state } = session();
  mark({ status: 'busy', pid: spawnSync(process.execPath, ['--version']).pid });
  expect(await state()).toEqual([false, null]);
});

test.runIf(isLinux)('a process id that has gone to another does not count', async () => {
  const { mark, state } = session();
  mark({ status: 'busy', procStart: '1' });
  expect(await state()).toEqual([false, null]);
});

test.runIf(existsSync('/bin/ps'))('on macOS, a process that began after the marker is another one', async () => {
  const { mark, state } = session();
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
  onTestFinished(() => platform.mockRestore());
  mark({ status: 'busy', startedAt: Date.now() - DAY_MS });
  expect(await state()).toEqual([false, null]);
  mark({ status: 'busy', startedAt: Date.now() });
  expect(await state(Date.now() + 20 * DAY_MS)).toMatchObject([true, { by: 'marker' }]);
});

test('a marker with no start time to compare ages out', async () => {
  const { mark, state } = session();
  mark({ status: 'busy' });
  expect(await state(Date.now() + 4 * DAY_MS)).toEqual([false, null]);
});

test('in a container, only the log shows a turn under way', async () => {
  const { scene, mark, beginTurn, state } = session();
  beginTurn(MINUTE_MS);
  mark({ status: 'busy', pidDomain: CONTAINER }, MINUTE_MS);
  expect(await state()).toEqual([true, { by: 'log', file: scene.file }]);
  expect(await state(Date.now() + 11 * MINUTE_MS)).toEqual([false, null]);
});

test('a fresh log that ends in mid-turn needs no marker, and yields to one that went idle since', async () => {
  const { scene, mark, beginTurn, state } = session();
  beginTurn(MINUTE_MS);
  expect(await state()).toEqual([true, { by: 'log', file: scene.file }]);
  mark({ status: 'idle' }, 2 * MINUTE_MS);
  expect(await state()).toEqual([true, { by: 'log', file: scene.file }]);
  mark({ status: 'idle' });
  expect(await state()).toEqual([true, null]);
});

test('a turn goes on while only its subagent writes', async () => {
  const { scene, beginTurn, state } = session();
  beginTurn(30 * MINUTE_MS);
  expect(await state()).toEqual([false, null]);
  writeDated(join(dirname(scene.file), scene.id, 'subagents', 'agent-1.jsonl'), '{}\n', Date.now());
  expect(await state()).toEqual([true, { by: 'log', file: scene.file }]);
});

test.each([
  ['2.0.77', 0, true],
  ['2.0.77', DAY_MS, false],
  ['2.1.358', 0, false],
])('with no marker, a turn that version %s ended %i ms from now is running: %s', async (version, aheadMs, running) => {
  const { scene, state } = session(version);
  setFileTime(scene.file, Date.now() + aheadMs);
  expect(await state()).toEqual([running, null]);
});
