import type { Blame } from '../../../shared/api/files.ts';
import type { Side } from '../../../shared/model.ts';
import { linesOf, matchLines } from '../line-counts.ts';
import { isExact } from '../sides.ts';

type Author = Blame['lines'][number];

/** One turn's change to the file, under whichever name it had then. */
export interface BlameStep {
  checkpointId: string;
  before: Side;
  after: Side;
  /** It was undone or abandoned, so what it removed may have come back. */
  isTakenBack: boolean;
}

interface Version {
  side: Side;
  authors: Author[];
}

const NOBODY: Author = { checkpointId: null };
const UNKNOWN: Author = { checkpointId: null, unsure: true };
/** How many versions from before a taken-back turn are searched for a line that has come back. */
const MOST_RETURNS = 8;

/** Replays the steps, oldest first, and then the way to `result`. `textOf` is undefined for a side that cannot be read. */
export function blame(steps: BlameStep[], result: Side, textOf: (side: Side) => string | undefined): Author[] {
  const byContent = new Map<string, Version>();
  const returns: Version[] = [];
  let last: { side: Side; lines: string[] } | undefined;
  let current: Version | undefined;
  /** Who wrote what is new at the next sight of the file. */
  let suspect = NOBODY;

  function read(side: Side): string[] | undefined {
    if (last && idOf(last.side) === idOf(side)) return last.lines;
    const text = textOf(side);
    if (text === undefined) return undefined;
    last = { side, lines: linesOf(text) };
    return last.lines;
  }

  function derive(side: Side, bases: (Version | undefined)[], writer: Author): Version | undefined {
    const baseLines = bases.map((base) => base && read(base.side));
    const lines = read(side);
    if (!lines) return undefined;
    const found: (Author | undefined)[] = [];
    for (const [position, base] of bases.entries()) {
      const matches = base && matchLines(baseLines[position] ?? [], lines);
      if (matches === null) writer = { ...writer, unsure: true };
      matches?.forEach((match, line) => {
        found[line] ??= base?.authors[match];
      });
    }
    const version = { side, authors: lines.map((_, line) => found[line] ?? writer) };
    byContent.set(idOf(side), version);
    return version;
  }

  /** Bytes that were seen before bring their authors back, which follows every rewind and undo. */
  const sight = (side: Side): Version | undefined =>
    byContent.get(idOf(side)) ?? derive(side, [current, ...returns.slice(0, MOST_RETURNS)], suspect);

  for (const { checkpointId, before, after, isTakenBack } of steps) {
    const found = sight(before);
    if (found) [current, suspect] = [found, NOBODY];
    if (found && isTakenBack) returns.unshift(found);
    const isSure = found && isExact(before) && isExact(after);
    const writer: Author = current ? { checkpointId, ...(!isSure && { unsure: true }) } : UNKNOWN;
    const left = derive(after, [current], writer);
    [current, suspect] = left ? [left, NOBODY] : [current, { ...writer, unsure: true }];
  }
  return sight(result)?.authors ?? [];
}

const idOf = (side: Side): string => (side.state === 'present' ? side.contentId : side.state);
