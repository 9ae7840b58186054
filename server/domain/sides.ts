import type { FileChange, Side } from '../../shared/model.ts';

/** Whether two sides are known to be the same file. A mode counts only where both have one. */
export function isSameSide(a: Side, b: Side): boolean {
  if (a.state === 'present' && b.state === 'present') {
    return (
      a.contentId === b.contentId && !a.link === !b.link && (a.mode === null || b.mode === null || a.mode === b.mode)
    );
  }
  return a.state === 'absent' && b.state === 'absent';
}

export function contentIdsOf(files: readonly FileChange[]): string[] {
  const sides = files.flatMap((file) => [file.before, file.after]);
  return [...new Set(sides.flatMap((side) => (side.state === 'present' ? [side.contentId] : [])))];
}

function trustIn(side: Side): number {
  if (side.state === 'unknown') return 0;
  return side.certainty === 'exact' ? 2 : 1;
}

/**
 * Joins two readings of one turn, such as our saved copy and what the store says now.
 * Each side comes from the reading that is surer of it, and from `preferred` on a tie.
 */
export function mergeReadings(preferred: readonly FileChange[], other: readonly FileChange[]): FileChange[] {
  const others = new Map(other.map((file) => [file.path, file]));
  const merged = preferred.map((file): FileChange => {
    const rival = others.get(file.path);
    others.delete(file.path);
    if (!rival) return file;
    const before = trustIn(rival.before) > trustIn(file.before) ? rival.before : file.before;
    const after = trustIn(rival.after) > trustIn(file.after) ? rival.after : file.after;
    const counted = [file, rival].find((each) => isSameSide(each.before, before) && isSameSide(each.after, after));
    return { ...file, before, after, lines: counted?.lines ?? null };
  });
  // Once backups are gone a store can no longer tell which files stayed the same, so only its sure changes are added.
  const further = [...others.values()].filter((file) => trustIn(file.before) > 0 && trustIn(file.after) > 0);
  return [...merged, ...further].filter((file) => !isSameSide(file.before, file.after)).sort(byPath);
}

export function byPath(a: { path: string }, b: { path: string }): number {
  return Number(a.path > b.path) - Number(a.path < b.path);
}
