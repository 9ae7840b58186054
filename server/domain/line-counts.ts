import { diffArrays } from 'diff';
import type { LineCounts } from '../../shared/model.ts';

const DIFF_TIMEOUT_MS = 500;

export function linesOf(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

/** For each line of `after`, the line of `before` that it is, or -1. Null when it would take too long. */
export function matchLines(before: string[], after: string[]): Int32Array | null {
  const matches = new Int32Array(after.length).fill(-1);
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  for (; start < shorter && before[start] === after[start]; start++) matches[start] = start;
  for (; end < shorter - start && before.at(-1 - end) === after.at(-1 - end); end++)
    matches[after.length - 1 - end] = before.length - 1 - end;

  // A line that only one side has cannot be matched. Leaving those out makes a rewrite as quick as a small edit.
  const candidates = (own: string[], other: string[]): number[] => {
    const inOther = new Set(other.slice(start, other.length - end));
    return own.slice(start, own.length - end).flatMap((line, offset) => (inOther.has(line) ? start + offset : []));
  };
  const [olds, news] = [candidates(before, after), candidates(after, before)];
  const [oldLines, newLines] = [olds.map((at) => before[at]), news.map((at) => after[at])];
  const parts = diffArrays(oldLines, newLines, { timeout: DIFF_TIMEOUT_MS });
  if (!parts) return null;
  let [inOld, inNew] = [0, 0];
  for (const { added, removed, count } of parts) {
    for (let step = 0; step < count && !added && !removed; step++)
      matches[news[inNew + step] as number] = olds[inOld + step] as number;
    if (!added) inOld += count;
    if (!removed) inNew += count;
  }
  return matches;
}

/** Counts as the diff view shows them, so line endings make no difference. */
export function countLines(beforeText: string, afterText: string): LineCounts | null {
  const [before, after] = [linesOf(beforeText), linesOf(afterText)];
  const common = matchLines(before, after)?.filter((match) => match >= 0).length;
  return common === undefined ? null : { added: after.length - common, deleted: before.length - common };
}

export function sumLines(files: readonly { lines: LineCounts | null }[]): LineCounts {
  return {
    added: files.reduce((sum, file) => sum + (file.lines?.added ?? 0), 0),
    deleted: files.reduce((sum, file) => sum + (file.lines?.deleted ?? 0), 0),
  };
}
