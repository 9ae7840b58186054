import { diff3Merge } from 'node-diff3';
import { LIMITS } from '../../../shared/limits.ts';
import { asBuffer, formatOf } from '../content-format.ts';

/** Null is an absent file. */
export type Bytes = Uint8Array | null;

const isSame = (a: Bytes, b: Bytes): boolean => (a && b ? Buffer.compare(a, b) === 0 : a === b);

/** One character for each byte, and each line with its ending, so that no encoding is assumed and no byte changes. */
function linesOf(bytes: Bytes): string[] | undefined {
  if (!bytes) return undefined;
  const { kind, bom } = formatOf(bytes);
  if (kind !== 'text' || bom?.startsWith('utf-16')) return undefined;
  const lines = asBuffer(bytes)
    .toString('latin1')
    .split(/(?<=\n)/);
  return lines.length <= LIMITS.mergeLines ? lines : undefined;
}

function mergeOne(current: Bytes, from: Bytes, to: Bytes): Bytes | undefined {
  if (isSame(current, from) || isSame(current, to)) return to;
  const [ours, base, theirs] = [current, from, to].map(linesOf);
  if (!ours || !base || !theirs) return undefined;
  const regions = diff3Merge(ours, base, theirs);
  if (regions.some((region) => region.conflict)) return undefined;
  return Buffer.from(regions.flatMap((region) => region.ok ?? []).join(''), 'latin1');
}

/** Makes each change in turn in a file that has moved on. Undefined unless all of them are clean. */
export function mergeChanges(current: Bytes, changes: readonly { from: Bytes; to: Bytes }[]): Bytes | undefined {
  let result: Bytes | undefined = current;
  for (const { from, to } of changes) if (result !== undefined) result = mergeOne(result, from, to);
  return result;
}
