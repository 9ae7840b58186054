import { LIMITS } from '../../shared/limits.ts';
import type { FileChange, Side } from '../../shared/model.ts';

/** Modes aside. */
export function hasSameBytes(a: Side, b: Side): boolean {
  if (a.state === 'present' && b.state === 'present') return a.contentId === b.contentId && !a.link === !b.link;
  return a.state === 'absent' && b.state === 'absent';
}

export const modeOf = (side: Side | undefined): number | null => (side?.state === 'present' ? side.mode : null);

export const sizeOf = (side: Side): number => (side.state === 'present' ? side.sizeBytes : 0);

/** Whether two sides are known to be the same file. A mode counts only where both have one. */
export const isSameSide = (a: Side, b: Side): boolean =>
  hasSameBytes(a, b) && (modeOf(a) ?? modeOf(b)) === (modeOf(b) ?? modeOf(a));

export const isExact = (side: Side | undefined): side is Side =>
  side?.state !== 'unknown' && side?.certainty === 'exact';

/** Whether a side can be compared or merged line by line. */
export const isSmallText = (side: Side): boolean =>
  side.state === 'absent' ||
  (side.state === 'present' && side.format.kind === 'text' && side.sizeBytes <= LIMITS.diffBytes);

export function contentIdsOf(files: readonly Pick<FileChange, 'before' | 'after'>[]): string[] {
  const sides = files.flatMap((file) => [file.before, file.after]);
  return [...new Set(sides.flatMap((side) => (side.state === 'present' ? [side.contentId] : [])))];
}

export function byPath(a: { path: string }, b: { path: string }): number {
  return Number(a.path > b.path) - Number(a.path < b.path);
}
