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
    .slice(0, SHOWN);
  return near.length === 0 ? '' : ` Did you mean ${near.map(({ choice }) => describe(choice)).join(', or ')}?`;
}
