import type { Side } from '../../../shared/model.ts';
import { type BlameStep, blame } from '../../domain/compare/blame.ts';
import { changedText } from '../../domain/compare/changed-text.ts';
import { countLines } from '../../domain/line-counts.ts';

/** By content id. */
type Versions = Map<string, Uint8Array>;
type Pair = { before: Side; after: Side };

function textOf(versions: Versions, side: Side): string | undefined {
  if (side.state !== 'present') return side.state === 'absent' ? '' : undefined;
  const bytes = versions.get(side.contentId);
  return bytes && new TextDecoder(side.format.bom ?? 'utf-8').decode(bytes);
}

/** Null for a pair with a side that cannot be read. */
function eachPair<Result>(versions: Versions, pairs: Pair[], use: (before: string, after: string) => Result) {
  return pairs.map((pair) => {
    const [before, after] = [textOf(versions, pair.before), textOf(versions, pair.after)];
    return before === undefined || after === undefined ? null : use(before, after);
  });
}

export const countChanged = (versions: Versions, pairs: Pair[]) => eachPair(versions, pairs, countLines);

export const findChanged = (versions: Versions, pairs: Pair[], sought: string) =>
  eachPair(versions, pairs, (before, after) => changedText(sought, before, after));

export const blameLines = (versions: Versions, steps: BlameStep[], result: Side) =>
  blame(steps, result, (side) => textOf(versions, side));
