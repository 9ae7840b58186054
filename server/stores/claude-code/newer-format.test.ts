import { renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import type { StoreAdapter } from '../store-adapter.ts';
import { writeDated } from '../support/building.ts';
import { cleanupOf } from '../testing/outcomes.ts';
import { START_MS } from '../testing/store-home.ts';
import { claudeCode } from './adapter.ts';
import { type Scene, THREE_TURNS, threeTurns } from './testing/scene.ts';

const adapter: StoreAdapter = claudeCode;
const append = (row: object) => (scene: Scene) => scene.rewrite((text) => `${text}${JSON.stringify(row)}\n`);
const renameEntries = (scene: Scene) => scene.rewrite((text) => text.replaceAll('backupFileName', 'blob'));

test.each<[string, (scene: Scene) => void]>([
  ['a new row of file history', append({ type: 'file-history-pack' })],
  ['a message of a new type', append({ type: 'step', uuid: 'u', message: { role: 'assistant', content: [] } })],
  ['a message of a new shape', append({ type: 'user', id: 'u', parts: [] })],
  ['checkpoints of a new shape', renameEntries],
  ['only rows of a new shape', (scene) => scene.rewrite(() => '{"kind":"turn","items":[{"text":"Hello"}]}\n')],
  ['a new kind of file', ({ file }) => renameSync(file, file.replace(/jsonl$/, 'sqlite'))],
  [
    'a log in the session’s folder',
    ({ file, id }) => {
      rmSync(file);
      writeDated(join(dirname(file), id, 'main.jsonl'), '{}', START_MS);
    },
  ],
])('%s is named as newer, is not deleted and is never cleaned', async (_, change) => {
  const { scene, place } = threeTurns({ version: '2.4.0' });
  change(scene);
  const { entry, scan } = await scene.scan();
  expect([entry.state, scan.session?.deletedBecause]).toEqual(['live', undefined]);
  expect(scan.problems).toMatchObject([
    { code: 'unknown-format', detail: expect.stringContaining('newer Claude Code') },
  ]);
  for (const turnIds of ['all' as const, scan.turns.slice(0, 1).map(({ nativeId }) => nativeId)])
    expect(await cleanupOf(adapter, place, [scene.id], turnIds)).toEqual({ paths: [], kept: ['unsupported'] });
});

test('a session that goes on in a newer format after it was indexed is kept', async () => {
  const { scene, place } = threeTurns();
  const targets = [{ ...(await scene.scan()), turnIds: 'all' as const }];
  append({ type: 'file-history-pack' })(scene);
  const plan = await adapter.clean?.planRemoval(place.store, { targets, unreferenced: false, nowMs: Date.now() });
  expect(plan).toMatchObject({ groups: [], kept: [{ reason: 'unsupported' }] });
});

test('a later version with the same rows, and some more, is read and cleaned as ever', async () => {
  const { scene, place } = threeTurns({ version: '2.4.0' });
  append({ type: 'weather', outlook: { sky: 'fair' } })(scene);
  writeDated(scene.file.replace(/jsonl$/, 'cast'), '', START_MS);
  expect((await scene.scan()).scan.problems).toEqual([]);
  expect(await scene.story()).toEqual(THREE_TURNS);
  expect((await cleanupOf(adapter, place, [scene.id])).paths).toEqual([scene.backups]);
});

test('checkpoints that a known version left unreadable are damage', async () => {
  const { scene } = threeTurns();
  renameEntries(scene);
  expect((await scene.scan()).scan.problems).toMatchObject([{ code: 'bad-record' }]);
});
