/** A hunk of a unified diff. Each line starts with a space, `+` or `-`, or is git's note of a missing last newline. */
export interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  lines: string[];
}

/** The lines that the hunk shows of one side, each with its newline. Undefined if some were cut. */
function sideOf(hunk: Hunk, side: 'old' | 'new'): string[] | undefined {
  const marks = side === 'old' ? ' -' : ' +';
  const lines = hunk.lines.flatMap((line, at) =>
    marks.includes(line.charAt(0)) ? line.slice(1) + (hunk.lines[at + 1]?.startsWith('\\') ? '' : '\n') : [],
  );
  return lines.length === hunk[`${side}Lines`] ? lines : undefined;
}

/** The text on the other side of the hunks. They must fit at their own line numbers. */
export function acrossHunks(text: string, hunks: Hunk[], from: 'old' | 'new'): string | undefined {
  const lines = text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const parts: string[] = [];
  let done = 0;
  for (const hunk of hunks) {
    const [found, wanted] = [sideOf(hunk, from), sideOf(hunk, from === 'old' ? 'new' : 'old')];
    const start = (hunk[`${from}Start`] || 1) - 1;
    if (!found || !wanted || !(start >= done) || found.some((line, at) => line !== lines[start + at])) return undefined;
    parts.push(lines.slice(done, start).join(''), wanted.join(''));
    done = start + found.length;
  }
  return parts.join('') + lines.slice(done).join('');
}

/** The one side that a created or deleted file has. */
export const wholeText = (hunks: Hunk[], side: 'old' | 'new'): string | undefined =>
  hunks.length === 1 ? acrossHunks('', hunks, side === 'old' ? 'new' : 'old') : undefined;

/** Hunks with context show all of a file if there is one, and it has none left to show at either end. */
export function spannedText(hunks: Hunk[], side: 'old' | 'new'): string | undefined {
  const [hunk] = hunks;
  const last = hunk?.lines.findLast((line) => !line.startsWith('\\'));
  const reachesEnd = last !== undefined && (!last.startsWith(' ') || last !== hunk?.lines.at(-1));
  return hunk && hunks.length === 1 && hunk.oldStart <= 1 && reachesEnd ? sideOf(hunk, side)?.join('') : undefined;
}

/** The hunks of one file's unified diff. A carriage return is part of its line. */
export function parseHunks(diff: string): Hunk[] {
  const hunks: Hunk[] = [];
  for (const line of diff.split('\n')) {
    const [, oldStart, oldLines = 1, newStart, newLines = 1] =
      /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(line) ?? [];
    if (oldStart && newStart)
      hunks.push({ oldStart: +oldStart, oldLines: +oldLines, newStart: +newStart, newLines: +newLines, lines: [] });
    else if (/^[-+ \\]/.test(line)) hunks.at(-1)?.lines.push(line);
  }
  return hunks;
}

const LONG_DIFF_LINES = 300;

/** A log may cut a long diff between two hunks, and may drop the note that the last newline came or went. */
export function mayBeIncomplete(hunks: Hunk[]): boolean {
  const lineCount = hunks.reduce((sum, { lines }) => sum + lines.length, 0);
  return lineCount > LONG_DIFF_LINES || /^[+-]/.test(hunks.at(-1)?.lines.at(-1) ?? '');
}
