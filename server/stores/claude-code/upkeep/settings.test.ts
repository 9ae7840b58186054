import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeDated } from '../../support/building.ts';
import { START_MS } from '../../testing/store-home.ts';
import { threeTurns } from '../testing/scene.ts';
import { settingsEditor } from './settings.ts';

function homeWith(settings: string | Uint8Array | null) {
  const { place } = threeTurns();
  writeDated(join(place.store.root, 'settings.json'), settings, START_MS);
  return place;
}

test.each([
  ['no file', null, '{\n  "cleanupPeriodDays": 90\n}\n'],
  ['an empty file', ' \n', '{\n  "cleanupPeriodDays": 90\n}\n'],
  ['tabs', '{\n\t"model": "模型"\n}', '{\n\t"model": "模型",\n\t"cleanupPeriodDays": 90\n}'],
  [
    'a byte order mark and CRLF',
    '\uFEFF{\r\n    "env": {}\r\n}\r\n',
    '\uFEFF{\r\n    "env": {},\r\n    "cleanupPeriodDays": 90\r\n}\r\n',
  ],
  [
    'a comment and a large number',
    '{\n  // why\n  "cleanupPeriodDays" : 7,\n  "n": 12345678901234567890\n}',
    '{\n  // why\n  "cleanupPeriodDays" : 90,\n  "n": 12345678901234567890\n}',
  ],
])('with %s, only the one value changes', async (_, before, after) => {
  const { store } = homeWith(before);
  expect(await settingsEditor.read(store)).toMatchObject([{ value: before?.includes(': 7') ? 7 : 30 }]);
  expect(await settingsEditor.plan(store, { cleanupPeriodDays: 90 })).toMatchObject([{ text: after }]);
});

test.each([
  ['{\n"model": }', 'line 2'],
  ['[]', 'JSON object'],
  [Buffer.from('\uFEFF{}', 'utf16le'), 'UTF-8'],
])('a file that cannot be understood is refused and listed, with the cause (%#)', async (settings, cause) => {
  const { store, list } = homeWith(settings);
  await expect(settingsEditor.read(store)).rejects.toThrow(cause);
  await expect(settingsEditor.plan(store, { cleanupPeriodDays: 90 })).rejects.toThrow('settings.json');
  expect(await list()).toMatchObject({ complete: true, problems: [{ detail: expect.stringContaining(cause) }] });
});

test.each([0, -1, 1.5, 1e9, true])('%s days is never written', async (cleanupPeriodDays) => {
  await expect(settingsEditor.plan(homeWith(null).store, { cleanupPeriodDays })).rejects.toThrow('whole number');
});

test('a 0 that is already there is a problem, and can be put right', async () => {
  const { store, list } = homeWith('{"cleanupPeriodDays":0}');
  expect((await list()).problems).toMatchObject([{ detail: expect.stringContaining('delete every session') }]);
  expect(await settingsEditor.plan(store, { cleanupPeriodDays: 30 })).toHaveLength(1);
});

test('a key that is set twice, or is not known, is refused', async () => {
  const { store } = homeWith('{"cleanupPeriodDays":1,"cleanupPeriodDays":2}');
  await expect(settingsEditor.plan(store, { cleanupPeriodDays: 30 })).rejects.toThrow('more than once');
  await expect(settingsEditor.plan(store, { model: 1 })).rejects.toThrow('no retention setting');
});
