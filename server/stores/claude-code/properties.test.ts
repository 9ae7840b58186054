import fs, { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { IndexedSession } from '../store.ts';
import { isFields } from '../support/json-fields.ts';
import { textOf } from '../testing/store-home.ts';
import { actOut, sessionScript } from './testing/random-session.ts';
import { threeTurns } from './testing/scene.ts';
import { Transcript } from './transcript/transcript.ts';

/** Set the variable for a deeper search after a change to the scan. */
const RUNS = { numRuns: Number(process.env.PROPERTY_RUNS ?? 40) };
const dice = fc.infiniteStream(fc.noBias(fc.nat(9999))).map((stream) => (sides: number) => stream.next().value % sides);
type Roll = (sides: number) => number;

const withoutCursor = ({ scan }: IndexedSession) => ({ ...scan, cursor: null });

/** The same JSON with some keys moved and some spaces added. Most of it keeps its spelling, so as to tempt the fast scan. */
function respell(value: unknown, roll: Roll): string {
  const gap = () => (roll(150) === 0 ? ' ' : '');
  if (Array.isArray(value)) return `[${gap()}${value.map((item) => respell(item, roll)).join(',')}]`;
  if (!isFields(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${gap()}${respell(item, roll)}`);
  while (pairs.length > 1 && roll(3) === 0) pairs.splice(roll(pairs.length), 0, ...pairs.splice(roll(pairs.length), 1));
  return `{${pairs.join(`${gap()},`)}${gap()}}`;
}

test('the fast scan and a full parse agree on any key order and spacing', () => {
  fc.assert(
    fc.property(sessionScript, dice, (script, roll) => {
      const { scene } = actOut(script);
      const rows = readFileSync(scene.file, 'utf8').trimEnd().split('\n');
      const read = (lines: string[]) => {
        writeFileSync(scene.file, `${lines.join('\n')}\n`);
        const transcript = new Transcript(scene.file);
        transcript.catchUp();
        return { ...transcript.save(transcript.facts, 0), bookmark: null };
      };
      const respelled = () => rows.map((row) => respell(JSON.parse(row), roll));
      for (const lines of [rows, respelled(), respelled(), respelled()]) {
        // No row that starts with a space is skimmed. The space moves, so that every row keeps its place.
        const parsed = read(lines.map((line) => ` ${line}`));
        for (const fact of parsed.facts) {
          if ('row' in fact && fact.row) fact.row[1]--;
        }
        expect(read(lines.map((line) => `${line}\r`))).toEqual(parsed);
      }
    }),
    RUNS,
  );
});

test('a scan in pieces equals a scan in one go, wherever the writes end', async () => {
  await fc.assert(
    fc.asyncProperty(sessionScript, dice, async (script, roll) => {
      const { scene } = actOut(script);
      const bytes = readFileSync(scene.file);
      writeFileSync(scene.file, '');
      let previous: IndexedSession | undefined;
      for (let start = 0; start < bytes.length; ) {
        const anywhere = start + 1 + roll(8000);
        const end = roll(2) ? anywhere : Math.max(anywhere, bytes.indexOf('\n', anywhere) + roll(2));
        appendFileSync(scene.file, bytes.subarray(start, end));
        previous = await scene.scan(previous);
        expect(withoutCursor(previous)).toEqual(withoutCursor(await scene.scan()));
        start = end;
      }
    }),
    RUNS,
  );
});

test('a side that is called exact is what the file held', async () => {
  await fc.assert(
    fc.asyncProperty(sessionScript, async (script) => {
      const { scene, truth } = actOut(script);
      const indexed = await scene.scan();
      expect(indexed.scan.turns).toHaveLength(script.length);
      for (const [index, turn] of indexed.scan.turns.entries()) {
        for (const change of await scene.place.changes(indexed, turn)) {
          for (const name of ['before', 'after'] as const) {
            const side = change[name];
            if (side.state !== 'unknown' && !side.inferred)
              expect(textOf(side)).toBe(truth[index]?.[name].get(change.path));
          }
        }
      }
    }),
    { numRuns: RUNS.numRuns * 2 },
  );
});

test('no damage to a transcript makes the reader throw, or read outside the store', async () => {
  const ODD = [null, 0, -1, true, '', '..', '../../../outside', '\0', '__proto__', 'C:\\', [], [null], {}, [[{}]]];
  const spoil = (value: unknown, roll: Roll): unknown => {
    if (roll(40) === 0) return ODD[roll(ODD.length)];
    if (Array.isArray(value)) return value.map((item) => spoil(item, roll));
    if (!isFields(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, spoil(item, roll)]));
  };
  await fc.assert(
    fc.asyncProperty(sessionScript, dice, async (script, roll) => {
      const { scene } = actOut(script);
      writeFileSync(join(scene.place.home, 'outside'), 'not for you');
      scene.rewriteRows((row) => [spoil(row, roll)]);
      scene.rewrite((text) => {
        const lines = text.split('\n');
        for (let count = roll(4); count > 0; count--)
          lines.splice(roll(lines.length), roll(2), lines[roll(lines.length)] ?? '');
        const bytes = Buffer.from(lines.join('\n'));
        for (let count = roll(6); count > 0; count--) bytes[(roll(9999) * 7) % bytes.length] = roll(256);
        return bytes;
      });
      const { problems } = (await scene.scan()).scan;
      expect(problems.filter(({ code }) => code === 'cannot-read')).toEqual([]);
      expect(JSON.stringify(await scene.story())).not.toContain('not for you');
    }),
    { numRuns: RUNS.numRuns * 2 },
  );
});

test('an appended turn reads only the new bytes', async () => {
  const { scene } = threeTurns();
  for (let count = 0; count < 20; count++) scene.turn('Bulk', () => scene.bash('cat log', 'x'.repeat(50_000)));
  const previous = await scene.scan();
  const sizeBefore = scene.writtenBytes;
  scene.turn('New', () => scene.edit('a.txt', 'a3', 'a4'));
  await scene.place.list();

  const reads = vi.spyOn(fs, 'readSync');
  syncBuiltinESMExports();
  onTestFinished(() => {
    reads.mockRestore();
    syncBuiltinESMExports();
  });
  const next = await scene.scan(previous);
  const readBytes = reads.mock.results.reduce((sum, { value }) => sum + value, 0);
  // Beside them, a kilobyte at the old end and one at the new show that it is still the same file.
  expect(readBytes).toBe(scene.writtenBytes - sizeBefore + 2048);
  expect(withoutCursor(next)).toEqual(withoutCursor(await scene.scan()));
});
