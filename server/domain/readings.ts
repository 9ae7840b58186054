import type { FileChange, Gap, Problem, Side } from '../../shared/model.ts';
import { byPath, hasSameBytes, isSameSide, modeOf } from './sides.ts';

export interface TurnFile extends FileChange {
  /** Where a mapping has moved it, the path that its store knows. */
  recordedPath?: string;
}

/** What one source knows of a turn. */
export interface Reading {
  files: TurnFile[];
  /** Left out by a source that cannot tell. */
  gaps?: Gap[];
  /** Whether it looked at this file, so that leaving it out means that the turn did. */
  covers?(path: string): boolean;
  /** Files that it knows the turn left as they were, whatever another source says. */
  unchanged?: string[];
  problems?: Problem[];
}

function trustIn(side: Side): number {
  if (side.state === 'unknown') return 0;
  if (side.certainty === 'exact') return 3;
  return side.reason === 'last-known-content' ? 1 : 2;
}

/** Git keeps only the executable bit, so of two that agree, the one that knows the whole mode says more. */
function surerSide(side: Side, rival: Side): Side {
  const lead = trustIn(rival) - trustIn(side);
  const isExecutable = (each: Side): boolean => Boolean((modeOf(each) ?? 0) & 0o100);
  const saysMore = hasSameBytes(side, rival) && modeOf(rival) !== null && isExecutable(side) === isExecutable(rival);
  return lead > 0 || (lead === 0 && saysMore && modeOf(side) === null) ? rival : side;
}

function surer(file: TurnFile, rival: TurnFile): TurnFile {
  const [before, after] = [surerSide(file.before, rival.before), surerSide(file.after, rival.after)];
  const counted = [file, rival].find((each) => isSameSide(each.before, before) && isSameSide(each.after, after));
  return { ...rival, ...file, changedBy: file.changedBy, before, after, lines: counted?.lines ?? null };
}

/** Each side comes from the reading that is surest of it, and from the earlier one on a tie. Each may add files. */
export function mergeReadings(readings: readonly Reading[]): Required<Pick<Reading, 'files' | 'gaps' | 'problems'>> {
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
  for (const path of readings.flatMap(({ unchanged = [] }) => unchanged)) merged.delete(path);
  return {
    files: [...merged.values()].filter((file) => !isSameSide(file.before, file.after)).sort(byPath),
    gaps: readings.find((reading) => reading.gaps)?.gaps ?? [],
    problems: readings.flatMap((reading) => reading.problems ?? []),
  };
}
