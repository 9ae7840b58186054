import type { Gap, Problem, Side } from '../../shared/model.ts';
import { byPath, isSameSide } from './sides.ts';
import type { TurnFile } from './turn.ts';

/** What one source knows of a turn. */
export interface Reading {
  files: TurnFile[];
  /** Left out by a source that cannot tell. */
  gaps?: Gap[];
  /** Whether it looked at this file, so that leaving it out means that the turn did. */
  covers?(path: string): boolean;
  problems?: Problem[];
}

function trustIn(side: Side): number {
  if (side.state === 'unknown') return 0;
  if (side.certainty === 'exact') return 3;
  return side.reason === 'last-known-content' ? 1 : 2;
}

function surer(file: TurnFile, rival: TurnFile): TurnFile {
  const before = trustIn(rival.before) > trustIn(file.before) ? rival.before : file.before;
  const after = trustIn(rival.after) > trustIn(file.after) ? rival.after : file.after;
  const counted = [file, rival].find((each) => isSameSide(each.before, before) && isSameSide(each.after, after));
  return { ...rival, ...file, changedBy: file.changedBy, before, after, lines: counted?.lines ?? null };
}

/** Each side comes from the reading that is surest of it, and from the earlier one on a tie. Each may add files. */
export function mergeReadings(readings: readonly Reading[]): Required<Omit<Reading, 'covers'>> {
  const merged = new Map<string, TurnFile>();
  for (const [position, { files }] of readings.entries()) {
    const earlier = readings.slice(0, position);
    for (const file of files) {
      const known = merged.get(file.path);
      // Once backups are gone a store can no longer tell which files stayed the same.
      const isSure = trustIn(file.before) === 3 && trustIn(file.after) === 3 && file.changedBy !== 'unknown';
      if (known) merged.set(file.path, surer(known, file));
      else if (isSure || !earlier.some(({ covers }) => covers?.(file.path))) merged.set(file.path, file);
    }
  }
  return {
    files: [...merged.values()].filter((file) => !isSameSide(file.before, file.after)).sort(byPath),
    gaps: readings.find((reading) => reading.gaps)?.gaps ?? [],
    problems: readings.flatMap((reading) => reading.problems ?? []),
  };
}
