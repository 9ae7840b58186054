import { diffArrays } from 'diff';
import type { LineCounts } from '../../shared/model.ts';

const DIFF_TIMEOUT_MS = 500;

function linesOf(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

/** Counts as the diff view shows them, so line endings make no difference. Null when it would take too long. */
export function countLines(beforeText: string, afterText: string): LineCounts | null {
  const before = linesOf(beforeText);
  const after = linesOf(afterText);
  let start = 0;
  while (start < before.length && before[start] === after[start]) start++;
  let end = 0;
  while (end < Math.min(before.length, after.length) - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  const removed = before.slice(start, before.length - end);
  const inserted = after.slice(start, after.length - end);

  // A line that only one side has cannot be matched. Leaving those out makes a rewrite as quick as a small edit.
  const inRemoved = new Set(removed);
  const inInserted = new Set(inserted);
  const parts = diffArrays(
    removed.filter((line) => inInserted.has(line)),
    inserted.filter((line) => inRemoved.has(line)),
    { timeout: DIFF_TIMEOUT_MS },
  );
  if (!parts) return null;
  const common = parts.reduce((sum, part) => sum + (part.added || part.removed ? 0 : part.count), 0);
  return { added: inserted.length - common, deleted: removed.length - common };
}

export function sumLines(files: readonly { lines: LineCounts | null }[]): LineCounts {
  return {
    added: files.reduce((sum, file) => sum + (file.lines?.added ?? 0), 0),
    deleted: files.reduce((sum, file) => sum + (file.lines?.deleted ?? 0), 0),
  };
}
