import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { sha1 } from '../dsh/store-files.ts';
import { carryOut, minute, pathsOf, planOf, reasonsOf, sessionScript } from '../dsh/testing/plans.ts';
import { writeDated } from '../support/building.ts';
import { sidesOf } from '../testing/outcomes.ts';
import { storeHome } from '../testing/store-home.ts';
import { dshDock } from './adapter.ts';
import { writeBlob } from './blob-writer.ts';
import { dshDockBuilder } from './builder.ts';
import { dockSettings } from './config.ts';
import { DockWriter } from './dock-writer.ts';
import { blobFile, dockPaths } from './layout.ts';
import { dockRecords } from './record-writer.ts';

/** The first session takes a from a0 to a3, and the second from there to a4. */
async function twoSessions() {
  const place = storeHome(dshDock, dshDockBuilder, { a: 'a0' });
  const first = await DockWriter.start(place.home, sessionScript(place, 'first'));
  for (const turn of [1, 2, 3]) first.turn({ prompt: 'Edit', atMs: minute(turn), writes: { a: `a${turn}` } });
  const second = await DockWriter.start(place.home, sessionScript(place, 'second', 4));
  second.turn({ prompt: 'Edit', atMs: minute(5), writes: { a: 'a4' } });
  const { root } = place.store;
  const blobs = (...texts: string[]) => texts.map((text) => blobFile(root, sha1(text)));
  const plan = (turns?: number[]) =>
    planOf(
      dshDock,
      place,
      [first.nativeId],
      turns?.map((turn) => `${first.nativeId}:${turn}`),
    );
  return { place, root, first, second, blobs, plan };
}

test("a deleted session's records go before its blobs, and a shared blob is only copied", async () => {
  const { place, first, second, blobs, plan } = await twoSessions();
  first.log.delete();
  const planned = await plan();
  expect(pathsOf(planned)).toEqual([dirname(first.recordFile(1)), ...blobs('a0', 'a1', 'a2')]);
  expect(pathsOf(planned, 'copy')).toEqual(blobs('a3'));
  carryOut(planned);
  expect(await sidesOf(place, second.nativeId)).toEqual({ a: ['a3', 'a4'] });
});

test("a live session's records are marked and keep unknown fields, and turn by turn still frees blobs", async () => {
  const { first, blobs, plan } = await twoSessions();
  first.edit(1, { future: 1 }, minute(4));
  const planned = await plan([1]);
  expect(pathsOf(planned)).toEqual(blobs('a0'));
  carryOut(planned);
  expect(JSON.parse(readFileSync(first.recordFile(1), 'utf8'))).toMatchObject({
    future: 1,
    contentRemoved: true,
    files: [{ contentRemoved: true, afterStored: false, beforeSha: sha1('a0') }],
  });
  expect(pathsOf(await plan([2]))).toEqual(blobs('a1'));
});

test('pinned and open records stay, with their blobs', async () => {
  const { first, blobs, plan } = await twoSessions();
  first.edit(1, { pinned: true }, minute(4));
  first.edit(3, { status: 'open' }, minute(4));
  first.log.delete();
  const planned = await plan();
  expect(pathsOf(planned)).toEqual([first.recordFile(2)]);
  expect(pathsOf(planned, 'copy')).toEqual(blobs('a1', 'a2'));
  expect(reasonsOf(planned)).toEqual(['pinned', 'open', 'shared']);
});

test('a leaked blob goes once it is old, unless a record that was set aside names it', async () => {
  const { place, root, first, blobs } = await twoSessions();
  for (const text of ['leaked', 'named']) writeBlob(root, Buffer.from(text), minute(1));
  writeBlob(root, Buffer.from('new'), Date.now());
  writeDated(`${first.recordFile(9)}.corrupt-1`, `{"files":[{"beforeSha":"${sha1('named')}"`, minute(4));
  const planned = await planOf(dshDock, place, []);
  expect(pathsOf(planned)).toEqual(blobs('leaked'));
  expect(reasonsOf(planned)).toEqual(['recent']);
});

test("another session's unreadable record blocks the whole cleanup", async () => {
  const { first, second, plan } = await twoSessions();
  first.log.delete();
  writeDated(second.recordFile(1), '{', minute(6));
  expect(await plan()).toMatchObject({ groups: [], kept: [{ reason: 'unreadable', path: second.recordFile(1) }, {}] });
});

test.each(['{"version":2,"steps":[{"path":"/a"}],"records":[]}', '{"vers'])(
  'the journal %s blocks every write',
  async (text) => {
    const { place, root, first, plan } = await twoSessions();
    writeDated(dockPaths(root).journal, text, minute(6));
    expect((await place.list()).problems).toMatchObject([{ code: 'interrupted-restore' }]);
    expect(await plan()).toMatchObject({ groups: [], kept: [{ reason: 'interrupted-restore' }, {}] });
    const pin = { sessionId: first.nativeId, turnId: `${first.nativeId}:1`, pinned: true };
    await expect(dockRecords.plan(place.store, [pin], 0)).rejects.toMatchObject({ code: 'conflict' });
  },
);

test('a session that came back since it was listed as deleted is left alone', async () => {
  const { place, first } = await twoSessions();
  const log = readFileSync(first.log.file);
  first.log.delete();
  const targets = [{ ...(await place.scan(first.nativeId)), turnIds: 'all' }] as never;
  writeDated(first.log.file, log, minute(3));
  const planned = await dshDock.clean.planRemoval(place.store, { targets, unreferenced: false, nowMs: Date.now() });
  expect(planned).toMatchObject({ groups: [], kept: [{ reason: 'changed' }] });
});

test("statuses and pins are written in the plugin's words, and never to an open record", async () => {
  const { place, first } = await twoSessions();
  const turn = (number: number) => ({ sessionId: first.nativeId, turnId: `${first.nativeId}:${number}` });
  const standing = {
    status: 'undone',
    undoneFrom: 'active',
    revertBatch: 'rv-1',
    revertTarget: turn(1).turnId,
  } as const;
  const rewrites = await dockRecords.plan(
    place.store,
    [
      { ...turn(2), standing },
      { ...turn(2), pinned: true },
      { ...turn(1), pinned: false },
    ],
    9,
  );
  expect(rewrites.map(({ text }) => JSON.parse(text))).toMatchObject([
    {
      turn: 2,
      status: 'undone',
      undoneFrom: 'sealed',
      revertBatch: 'rv-1',
      revertTarget: 1,
      pinned: true,
      actionTime: 9,
    },
  ]);
  first.edit(3, { status: 'open' }, minute(4));
  await expect(dockRecords.plan(place.store, [{ ...turn(3), pinned: true }], 9)).rejects.toMatchObject({
    code: 'conflict',
  });
});

test.each([
  ['\uFEFF{\r\n\t"keep" : 10,\r\n\t"autoClean" : true\r\n}\r\n', { keepsLast: 10, countsOnlyChanges: true }],
  ['{"autoClean":true,"keep":4}', { keepsLast: 30, countsOnlyChanges: true }],
  ['{"keep":10}', {}],
  ['{"autoClean":tru', {}],
])('the settings %j give the expiry %j', async (text, expiry) => {
  const { place, root, first } = await twoSessions();
  writeDated(dockPaths(root).config, text, minute(6));
  expect((await place.scan(first.nativeId)).entry.expiry).toEqual(expiry);
});

test('a change of settings keeps other keys, and refuses what the plugin would misread', async () => {
  const { place, root } = await twoSessions();
  expect((await dshDock.settings?.read(place.store))?.[0]).toMatchObject({ key: 'autoClean', deletesWhenOn: true });
  const file = dockPaths(root).config;
  writeDated(file, '\uFEFF{\r\n"encrypt": true, "备注": "x"\r\n}', minute(6));
  const [rewrite] = await dockSettings.plan(place.store, { keep: 50 });
  expect(JSON.parse(rewrite?.text ?? '')).toEqual({ encrypt: true, 备注: 'x', keep: 50 });
  for (const values of [{ keep: 4 }, { keep: 5.5 }, { encrypt: false }] as Record<string, number | boolean>[]) {
    await expect(dockSettings.plan(place.store, values)).rejects.toMatchObject({ code: 'bad_request' });
  }
  writeDated(file, '{"keep":', minute(7));
  await expect(dockSettings.read(place.store)).rejects.toThrow(file);
});
