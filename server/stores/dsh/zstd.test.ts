import { compress } from '@bokuweb/zstd-wasm';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { decodeFrame, loadZstd, measureFrame } from '../support/zstd.ts';
import { repeatedFrame } from './testing/damage.ts';
import { mutationsOf } from './testing/fuzzing.ts';

/** From the zstd command, shaped like DSH's frames: a checksum and no content size. */
const STREAMED = Buffer.from(
  'KLUv/QRYyQEAeyJ0eXBlIjoidHVybi9zdGFydCIsInNlcSI6MSwidGltZSI6NSwiZGF0YSI6eyJ0dXJuIjoxfX0KYFHq6g==',
  'base64',
);
const STREAMED_TEXT = '{"type":"turn/start","seq":1,"time":5,"data":{"turn":1}}\n';
const MIB = 1 << 20;

function decode(bytes: Buffer, limitBytes = 8 * MIB) {
  const frame = measureFrame(bytes, 0);
  return typeof frame === 'string' ? frame : decodeFrame(bytes, 0, frame, limitBytes);
}

beforeAll(loadZstd);

test('a frame ends where its blocks and checksum do, and any shorter part of it is cut', () => {
  expect(measureFrame(Buffer.concat([STREAMED, STREAMED]), 0)).toMatchObject({ end: STREAMED.length, sized: false });
  expect(String(decode(STREAMED))).toBe(STREAMED_TEXT);
  for (let length = 0; length < STREAMED.length; length++) expect(decode(STREAMED.subarray(0, length))).toBe('cut');
});

test.each([0, 1, 255, 256, 65_791, 65_792, 3 * MIB])('a stated size of %i bytes is read from its field', (size) => {
  const content = Buffer.alloc(size, 'abcdefg');
  const packed = Buffer.from(compress(content));
  expect(measureFrame(packed, 0)).toMatchObject({ end: packed.length, mostBytes: size, sized: true });
  expect(content.equals(Buffer.from(decode(packed)))).toBe(true);
});

test('a frame of no stated size may outgrow the default buffer of the decoder, but not the limit', () => {
  expect(decode(repeatedFrame(24))).toHaveLength(3 * MIB);
  expect(decode(repeatedFrame(24), 3 * MIB - 1)).toBe('too-large');
  expect(decode(repeatedFrame(80_000))).toBe('too-large');
  expect(decode(Buffer.from(compress(Buffer.alloc(MIB))), MIB - 1)).toBe('too-large');
});

test('a stated size that the blocks cannot fill never reaches the decoder, which would allocate it', () => {
  const header = Buffer.from('28b52ffda0ffffff7f', 'hex');
  expect(decode(Buffer.concat([header, Buffer.of(9, 0, 0, 65)]))).toBe('invalid');
});

test('a skippable frame holds nothing', () => {
  expect(decode(Buffer.from('532a4d1802000000abcd', 'hex'))).toHaveLength(0);
});

test('damage to a frame with a checksum never gives other bytes, and leaves the decoder sound', () => {
  fc.assert(
    fc.property(mutationsOf(STREAMED), (damaged) => {
      const plain = decode(damaged);
      const keepsChecksum = damaged[4] === STREAMED[4];
      if (typeof plain !== 'string' && keepsChecksum) expect(String(plain)).toBe(STREAMED_TEXT);
    }),
    { numRuns: 2000 },
  );
  const long = compress(Buffer.from(Array.from({ length: 900 }, (_, index) => `row ${index ** 2}`).join()));
  fc.assert(
    fc.property(mutationsOf(long), (damaged) => decode(damaged, MIB).length <= MIB),
    { numRuns: 2000 },
  );
  expect(String(decode(STREAMED))).toBe(STREAMED_TEXT);
});
