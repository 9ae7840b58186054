import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { tempFolder } from '../../testing/folders.ts';
import { sha1 } from '../dsh/store-files.ts';
import { editJson, repeatedFrame } from '../dsh/testing/damage.ts';
import { mutationsOf } from '../dsh/testing/fuzzing.ts';
import { editByHand, minute, sessionScript } from '../dsh/testing/plans.ts';
import { writeDated } from '../support/building.ts';
import { loadZstd } from '../support/zstd.ts';
import { sidesOf } from '../testing/outcomes.ts';
import { storeHome } from '../testing/store-home.ts';
import { dshDock } from './adapter.ts';
import { type BlobForm, writeBlob } from './blob-writer.ts';
import { CODECS, PACKED_MAGIC, readBlob } from './blobs.ts';
import { dshDockBuilder } from './builder.ts';
import { type DockTurn, DockWriter } from './dock-writer.ts';
import { BLOB_SUFFIXES, blobFile, dockPaths } from './layout.ts';

const KEY = Buffer.alloc(32, 7);
const FORMS: [string, BlobForm][] = [
  ['raw', { codec: 'raw' }],
  ['zstd', { codec: 'zstd' }],
  ['gzip', { codec: 'gzip' }],
  ['encrypted', { codec: 'raw', key: KEY }],
  ['packed and encrypted', { codec: 'zstd', key: KEY }],
];

beforeAll(loadZstd);

describe.each(FORMS)('a %s blob', (_name, form) => {
  test.each(['', 'DSKZ\x01\x01 is how this file begins', 'text\r\n'.repeat(500)])(
    'gives back its bytes (%#)',
    (text) => {
      const root = tempFolder();
      const side = readBlob(root, writeBlob(root, Buffer.from(text), 0, form));
      expect(side).toEqual({ state: 'present', bytes: Buffer.from(text), ...(form.key && { encrypted: true }) });
    },
  );

  test('gives the right bytes or none, however it is damaged', () => {
    const root = tempFolder();
    const content = Buffer.from('some text, '.repeat(30));
    const hash = writeBlob(root, content, 0, form);
    const file = BLOB_SUFFIXES.map((suffix) => blobFile(root, hash, suffix)).find(existsSync) ?? '';
    fc.assert(
      fc.property(mutationsOf(readFileSync(file)), (damaged) => {
        writeFileSync(file, damaged);
        const side = readBlob(root, hash);
        if (side?.state === 'present') expect(side.bytes).toEqual(content);
        else expect(side).toMatchObject({ state: 'unknown', problem: { file } });
      }),
      { numRuns: 150 },
    );
  });
});

test('a damaged form of a blob does not hide a sound one', () => {
  const root = tempFolder();
  const hash = writeBlob(root, Buffer.from('text'), 0);
  writeDated(blobFile(root, hash, '.zst'), 'DSKZ', 0);
  expect(readBlob(root, hash)?.state).toBe('present');
});

test('a blob that unpacks past the limit is refused', () => {
  const [root, hash] = [tempFolder(), sha1('')];
  writeDated(
    blobFile(root, hash, '.zst'),
    Buffer.concat([PACKED_MAGIC, Buffer.of(CODECS.zstd), repeatedFrame(80_000)]),
    0,
  );
  expect(readBlob(root, hash)).toMatchObject({ reason: 'too-large' });
});

async function recorded(turn: Partial<DockTurn> = {}, form?: BlobForm) {
  const place = storeHome(dshDock, dshDockBuilder, { a: 'a0' });
  const writer = await DockWriter.start(place.home, sessionScript(place, 'one'), form);
  writer.turn({ prompt: 'Edit', atMs: minute(1), writes: { a: 'a1' }, ...turn });
  return { place, writer, id: writer.nativeId, sides: () => sidesOf(place, writer.nativeId, 0) };
}

test('a lost key is named, and the workspace stands in where it has the recorded hash', async () => {
  const { place, sides } = await recorded({}, { key: KEY });
  rmSync(dockPaths(place.store.root).keys, { recursive: true });
  expect(await sides()).toEqual({ a: ['unknown (key-missing)', 'a1'] });
});

test('a version 1 record has its later side only while the workspace does', async () => {
  const { place, sides } = await recorded({ v1: true });
  expect(await sides()).toEqual({ a: ['a0', 'a1'] });
  editByHand(place, 'a', 'later', 5);
  expect(await sides()).toEqual({ a: ['a0', 'unknown (changed-since)'] });
});

test.each([
  [true, [{ reason: 'writing-command', command: 'rm b' }]],
  [false, []],
])('a command is a gap only where the plugin did not scan (version 1: %s)', async (v1, gaps) => {
  const { place, id } = await recorded({ v1, commands: ['rm b'] });
  expect(await place.gaps(await place.scan(id), 0)).toEqual(gaps);
});

test('an open record ends in the working file, and one sealed after a crash may hold later edits', async () => {
  const { place, writer, id, sides } = await recorded({ leaveOpen: true });
  expect(await sides()).toEqual({ a: ['a0', 'a1 (from-workspace)'] });
  const { entry, scan } = await place.scan(id);
  expect(scan.turns[0]?.status).toBe('open');
  expect(await dshDock.midTurn(place.store, entry as never, minute(2))).toMatchObject({
    by: 'log',
    file: expect.stringContaining('session'),
  });
  expect(await dshDock.midTurn(place.store, entry as never, minute(30))).toBeNull();
  editByHand(place, 'a', 'later', 5);
  expect(await sides()).toEqual({ a: ['a0', 'later (may-include-later-edits)'] });
  writer.turn({ prompt: 'Go on', atMs: minute(6) });
  expect(await sides()).toEqual({ a: ['a0', 'later (may-include-later-edits)'] });
});

test('a file that outgrew the limit is not deleted, and one that the scan found may have existed', async () => {
  const { sides } = await recorded({ writes: { a: Buffer.alloc(4 * 1024 * 1024 + 1), b: 'b1' }, external: ['b'] });
  expect(await sides()).toEqual({ a: ['a0', 'unknown (too-large)'], b: ['absent (may-have-existed)', 'b1'] });
});

test('a copy taken after a shell command is in doubt, unless the turn before left those bytes', async () => {
  const { place, writer, id, sides } = await recorded({ commands: ['make'] });
  writer.turn({ prompt: 'Again', atMs: minute(2), commands: ['make'], writes: { a: 'a2' } });
  expect(await sides()).toEqual({ a: ['a0 (shell-ran-before)', 'a1'] });
  expect(await sidesOf(place, id, 1)).toEqual({ a: ['a1', 'a2'] });
});

test('a cleaned record shows the blobs that survive', async () => {
  const { place, writer, id, sides } = await recorded();
  writer.turn({ prompt: 'Again', atMs: minute(2), writes: { a: 'a2' } });
  writer.clean(1, minute(3));
  expect(await sides()).toEqual({ a: ['unknown (pruned)', 'a1'] });
  expect((await place.scan(id)).scan.turns.map(({ cleaned }) => cleaned)).toEqual([true, undefined]);
});

test('a hash that holds ../ is a problem, and nothing is read by it', async () => {
  const { place, writer, id, sides } = await recorded();
  editJson(writer.recordFile(1), (record) =>
    Object.assign(record.files[0], { beforeSha: '../../../projects/商店 a/a' }),
  );
  expect((await place.scan(id)).scan.problems).toMatchObject([{ code: 'unsafe-name', file: writer.recordFile(1) }]);
  expect(await sides()).toEqual({ a: ['unknown (damaged)', 'a1'] });
});

test('each record that cannot be used is listed with its cause', async () => {
  const { place, writer, id, sides } = await recorded();
  const sound = readFileSync(writer.recordFile(1), 'utf8');
  const texts = [sound.slice(0, 90), sound.replace('"version": 2', '"version": 3'), sound, sound];
  for (const [index, text] of texts.entries()) writeDated(writer.recordFile(index + 2), text, minute(2));
  renameSync(writer.recordFile(5), `${writer.recordFile(5)}.corrupt-1`);
  writeDated(join(writer.recordFile(1), '..', '.dsh-ckpt-1-1.tmp'), '{', minute(2));
  const { problems } = (await place.scan(id)).scan;
  expect(problems.map(({ code }) => code)).toEqual(['bad-record', 'unknown-format', 'bad-record', 'bad-record']);
  expect(await sides()).toEqual({ a: ['a0', 'a1'] });
});

test('a deleted session keeps its title and prompt', async () => {
  const { place, writer, id } = await recorded();
  await place.startSession('Other');
  writer.log.delete();
  expect(await place.scan(id)).toMatchObject({
    entry: { state: 'deleted', deletedBecause: 'log-gone' },
    scan: { session: { title: 'one', workspace: place.workspace }, turns: [{ prompt: 'Edit' }] },
  });
});
