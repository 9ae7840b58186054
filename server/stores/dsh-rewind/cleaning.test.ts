import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { editJson } from '../dsh/testing/damage.ts';
import { carryOut, minute, pathsOf, planOf, reasonsOf } from '../dsh/testing/plans.ts';
import { setFileTime, writeDated } from '../support/building.ts';
import { sidesOf } from '../testing/outcomes.ts';
import { dshRewind } from './adapter.ts';
import type { RewindSetup } from './rewind-writer.ts';
import { mergeTable } from './table-edits.ts';
import { recorded, switchToSqlite } from './testing/recorded.ts';

/** The first session has five records, a0 to a4, and the second goes on to a5. */
async function twoSessions(setup?: RewindSetup) {
  const made = await recorded(setup);
  for (const turn of [1, 2, 3, 4]) made.edit(turn, { a: `a${turn}` });
  const second = await made.start('second', 5);
  made.edit(6, { a: 'a5' }, second);
  const startDsh = () => setFileTime(second.log.file, Date.now());
  const read = () => readFileSync(made.table, 'utf8');
  return { ...made, second, startDsh, read };
}

test('with DSH stopped, records go before their folders, and the rest of the table stays', async () => {
  const { place, writer, second, table, folders, plan, read } = await twoSessions();
  editJson(table, (json) => Object.assign(json, { future: 1 }));
  writer.log.delete();
  const planned = await plan();
  expect(planned.groups[0]?.steps.map(({ path }) => path)).toEqual([table, ...folders(0, 1, 2, 3, 4)]);
  carryOut(planned);
  expect(JSON.parse(read())).toMatchObject({ future: 1, unit: { name: 'checkpoints', version: 2 } });
  expect((await place.list()).sessions).toHaveLength(1);
  expect(await sidesOf(place, second.nativeId)).toEqual({ a: ['a4', 'a5'] });
});

test("with DSH running, only a deleted session's folders go", async () => {
  const { writer, folders, plan, startDsh } = await twoSessions();
  startDsh();
  expect(await plan()).toMatchObject({ groups: [], kept: [{ reason: 'agent-running' }] });
  writer.log.delete();
  const planned = await plan();
  expect([pathsOf(planned, 'rewrite'), pathsOf(planned)]).toEqual([[], folders(0, 1, 2, 3, 4)]);
  expect(reasonsOf(planned)).toEqual(['agent-running']);
});

test('records in SQLite are never written', async () => {
  const { place, writer, folders, plan } = await twoSessions();
  switchToSqlite(place).close();
  expect(await plan()).toMatchObject({ groups: [], kept: [{ reason: 'unsupported' }] });
  writer.log.delete();
  expect((await plan()).groups[0]?.steps.map(({ path }) => path)).toEqual(folders(0, 1, 2, 3, 4));
});

test('git objects are never touched', async () => {
  const { table, plan } = await twoSessions({ provider: 'git' });
  expect((await plan()).groups[0]?.steps).toMatchObject([{ type: 'rewrite', path: table }]);
});

test('turns go from either end of a chain, and those that stay read as before', async () => {
  const { sides, folders, plan } = await twoSessions();
  expect(await plan([2, 3])).toMatchObject({ groups: [], kept: [{ reason: 'shared' }] });
  const planned = await plan([1, 2, 4]);
  expect(pathsOf(planned)).toEqual(folders(0, 1, 4));
  carryOut(planned);
  expect(await sides(2)).toEqual({ a: ['a2', 'a3'] });
});

test('a cleanup that is planned again after the records have gone still takes the folders', async () => {
  const { place, id, folders, plan } = await twoSessions();
  const targets = [{ ...(await place.scan(id)), turnIds: 'all' }] as never;
  carryOut({ groups: [{ sessionId: id, steps: (await plan()).groups[0]?.steps.slice(0, 2) ?? [] }], kept: [] });
  const planned = await dshRewind.clean.planRemoval(place.store, { targets, unreferenced: false, nowMs: Date.now() });
  expect(pathsOf(planned)).toEqual(folders(1, 2, 3, 4));
});

test('the records that a fork inherited stay until it gives those turns up too', async () => {
  const { place, writer, id, start, edit, folders, plan } = await twoSessions();
  const fork = await start('fork', 7, { forkOf: writer });
  edit(8, { a: 'forked' }, fork);
  edit(9, { a: 'a9' });
  const planned = await plan();
  expect([pathsOf(planned), reasonsOf(planned)]).toEqual([folders(5, 6), ['shared']]);
  const inherited = [id, fork.nativeId].flatMap((each) => [1, 2, 3, 4].map((turn) => `${each}:${turn}`));
  expect(pathsOf(await planOf(dshRewind, place, [id, fork.nativeId], inherited))).toEqual(folders(0, 1, 2, 3, 4));
});

test('a folder that no record names goes, unless another backend may name it', async () => {
  const { place, writer, second } = await twoSessions();
  const [old, unfinished, newer, foreign] = [randomUUID(), `${randomUUID()}.tmp`, randomUUID(), 'notes'].map((name) =>
    writer.copyFolder(name),
  );
  for (const folder of [old, unfinished, foreign]) writeDated(join(folder ?? '', 'a'), '', minute(2));
  writeDated(join(newer ?? '', 'a'), '', minute(60));
  setFileTime(second.log.file, minute(60));
  const planned = await planOf(dshRewind, place, []);
  expect(pathsOf(planned)).toEqual([old, unfinished]);
  expect(reasonsOf(planned)).toEqual(['unreadable']);
});

test('one record that cannot be read blocks it', async () => {
  const { table, plan } = await twoSessions();
  editJson(table, ({ tables }) => Object.assign(tables.checkpoints, { odd: {} }));
  expect(await plan()).toMatchObject({ groups: [], kept: [{ reason: 'unreadable', path: table }, {}] });
});

test('an undo keeps the records that came since, and waits for DSH to stop', async () => {
  const { place, second, table, edit, sides, plan, read, startDsh } = await twoSessions({ provider: 'git' });
  const original = read();
  carryOut(await plan());
  const written = read();
  const merge = () => mergeTable(place.store, { path: table, original, written, current: read() }, Date.now());
  expect(await merge()).toBe(original);
  edit(7, { a: 'a6' }, second);
  writeDated(table, (await merge()) ?? '', minute(8));
  expect(await sides(0)).toEqual({ a: ['a0', 'a1'] });
  expect(await sidesOf(place, second.nativeId)).toEqual({ a: ['a5', 'a6'] });
  startDsh();
  await expect(merge()).rejects.toMatchObject({ code: 'store_busy' });
});
