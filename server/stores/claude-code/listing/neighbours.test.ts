import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { writeDated } from '../../support/building.ts';
import { START_MS } from '../../testing/store-home.ts';
import { claudeCode } from '../adapter.ts';
import { claudeHome, Scene } from '../testing/scene.ts';

/** Two config folders that share one of their folders, and a session that ran in the second. */
function sharing(name: string, holder: 'first' | 'second' | 'neither', secondPath = '.claude-work') {
  const place = claudeHome({ 'a.txt': 'a0' });
  const roots = { first: place.store.root, second: join(place.home, secondPath), neither: join(place.home, 'disk') };
  mkdirSync(join(roots[holder], name), { recursive: true });
  for (const root of [roots.first, roots.second]) {
    mkdirSync(root, { recursive: true });
    if (root !== roots[holder]) symlinkSync(join(roots[holder], name), join(root, name), 'junction');
    for (const folder of ['projects', 'sessions']) mkdirSync(join(root, folder), { recursive: true });
  }
  const scene = new Scene({ ...place, store: { ...place.store, root: roots.second } });
  scene.turn('Edit', () => scene.edit('a.txt', 'a0', 'a1'));
  const storeAt = (root: string, ...otherRoots: string[]) => ({ ...place.store, root, otherRoots });
  const states = async (...given: Parameters<typeof storeAt>) =>
    (await claudeCode.list(storeAt(...given), Date.now())).sessions.map(({ state }) => state);
  return { ...roots, scene, storeAt, states };
}

const HOLDERS = ['first', 'second', 'neither'] as const;

test.each(HOLDERS)('backups held by %s are deleted only once the transcript is gone', async (holder) => {
  const { first, second, scene, states } = sharing('file-history', holder);
  const both = async () => [await states(first, second), await states(second, first)];
  expect(await both()).toEqual([[], ['live']]);
  rmSync(scene.file);
  expect(await both()).toEqual([[], ['deleted']]);
});

test.each([
  ['first', '.claude-work'],
  ['first', '.work'],
  ['first', '.config/claude'],
  ['first', '.claude-profiles/work'],
  ['second', 'far/away'],
  ['neither', 'far/away'],
] as const)('backups held by %s are left to a folder at %s that is not read', async (holder, path) => {
  const { first, states } = sharing('file-history', holder, path);
  expect(await states(first)).toEqual([]);
});

test.each(HOLDERS)('a transcript held by %s is listed once, where it ran, with or without backups', async (holder) => {
  const { first, second, scene, states } = sharing('projects', holder);
  const both = async () => [await states(first, second), await states(second, first)];
  expect(await both()).toEqual([[], ['live']]);
  rmSync(scene.backups, { recursive: true });
  expect(await both()).toEqual([[], ['live']]);
  expect(await states(first)).toEqual(['live']);
});

test('a neighbour’s markers count, and its sessions’ loose files are not unreferenced', async () => {
  const { first, second, scene, storeAt } = sharing('projects', 'first');
  writeDated(join(dirname(scene.file), 'agent-1.jsonl'), `{"sessionId":"${scene.id}"}\n`, START_MS);
  const request = { targets: [], unreferenced: true, nowMs: Date.now() };
  expect((await claudeCode.clean?.planRemoval(storeAt(first, second), request))?.groups).toEqual([]);
  writeDated(join(second, 'sessions', '1.json'), JSON.stringify({ pid: process.pid, sessionId: scene.id }), Date.now());
  expect((await claudeCode.list(storeAt(first), Date.now())).sessions).toMatchObject([{ running: true }]);
});
