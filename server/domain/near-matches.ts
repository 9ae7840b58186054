import { distance } from 'fastest-levenshtein';

const SHOWN = 3;

/** A sentence that names the choices most like what was typed, to follow a refusal. Empty where there are none. */
export function nearMatches(typed: string, choices: string[], describe = (choice: string) => choice): string {
  const near = [...new Set(choices)]
    .map((choice) => ({
      choice,
      off: Math.min(distance(typed, choice), distance(typed, choice.slice(0, typed.length))),
    }))
    .sort((a, b) => a.off - b.off)
    .filter(({ off }, _, [best]) => off <= (best?.off ?? 0) + 1)
    .slice(0, 2 * SHOWN);
  // Two names may stand for one thing.
  const shown = [...new Set(near.map(({ choice }) => describe(choice)))].slice(0, SHOWN);
  return shown.length === 0 ? '' : ` Did you mean ${shown.join(', or ')}?`;
}
