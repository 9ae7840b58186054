import { readFileSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { LIMITS } from '../../../shared/limits.ts';
import { causeOf } from '../../domain/system-error.ts';
import { type ByteRange, readRange } from '../support/byte-range.ts';
import { stampOf } from '../support/file-stamps.ts';
import { type Followed, FollowedLogs, feed } from '../support/followed-logs.ts';
import { decodeFrame, measureFrame } from '../support/zstd.ts';
import { Rollout } from './rollout.ts';

const logs = new FollowedLogs((file) => new Rollout(file));
const unpacked = new LRUCache<string, Buffer>({ max: 2, ttl: 60_000, ttlAutopurge: true });
const readings = new WeakMap<Buffer, Followed<Rollout>>();

export const isPacked = (file: string): boolean => file.endsWith('.zst');

/** `loadZstd` must have finished. */
function unpack(file: string): Buffer {
  const key = `${file} ${stampOf(file)}`;
  const known = unpacked.get(key);
  if (known) return known;
  const [bytes, parts] = [readFileSync(file), [] as Buffer[]];
  for (let start = 0, room = LIMITS.contentBytes; start < bytes.length; ) {
    const frame = measureFrame(bytes, start);
    const plain = typeof frame === 'string' ? frame : decodeFrame(bytes, start, frame, room);
    if (typeof frame === 'string' || typeof plain === 'string') throw new Error(`Its compressed data is ${plain}.`);
    parts.push(plain);
    [start, room] = [frame.end, room - plain.length];
  }
  const whole = Buffer.concat(parts);
  unpacked.set(key, whole);
  return whole;
}

export const textAt = (file: string, [offset, length]: ByteRange): string =>
  (isPacked(file) ? unpack(file).subarray(offset, offset + length) : readRange(file, [offset, length])).toString();

/** Undefined while that line is still being written. */
export function firstLineOf(file: string): string | undefined {
  for (const length of [1 << 15, 1 << 22]) {
    const text = textAt(file, [0, length]);
    if (text.includes('\n')) return text.slice(0, text.indexOf('\n'));
  }
  return undefined;
}

export function readRollout(file: string): Followed<Rollout> {
  if (!isPacked(file)) return logs.read(file);
  const followed: Followed<Rollout> = { sink: new Rollout(file), problems: [] };
  try {
    const bytes = unpack(file);
    const known = readings.get(bytes);
    if (known) return known;
    readings.set(bytes, followed);
    for (let start = 0, end = bytes.indexOf(10); end >= 0; start = end + 1, end = bytes.indexOf(10, start))
      feed(followed, file, bytes.toString('utf8', start, end), [start, end - start]);
  } catch (error) {
    followed.problems.push({ code: 'cannot-read', file, detail: causeOf(error) });
  }
  return followed;
}
