import { type Fact, NO_PARENT } from './facts.ts';

/** The index just past the rows from `start` on that repeat known replies, and the reply that they end with. */
function endOfReplay(facts: Fact[], start: number, replies: Map<number, Fact>): { end: number; last?: Fact } {
  const found: { end: number; last?: Fact } = { end: start };
  for (let index = start; index < facts.length; index++) {
    const fact = facts[index] as Fact;
    if (fact.type === 'result' && found.end === index) found.end++;
    if (index > start && fact.parent === NO_PARENT) break;
    if (fact.type !== 'reply') continue;
    const original = replies.get(fact.message);
    if (!original) break;
    Object.assign(found, { end: index + 1, last: original });
  }
  return found;
}

export const isRestart = (fact: Fact, index: number): boolean =>
  index > 0 && fact.parent === NO_PARENT && fact.type !== 'boundary';

/**
 * On resuming, an editor's extension writes the whole conversation again, with new row ids and the same message ids.
 * This leaves those rows out, and hangs what follows them from the rows that they repeat.
 */
export function withoutReplays(facts: Fact[]): Fact[] {
  if (!facts.some(isRestart)) return facts;
  const replies = new Map<number, Fact>();
  const standsFor = new Map<number, number>();
  const kept: Fact[] = [];
  for (let index = 0; index < facts.length; index++) {
    const fact = facts[index] as Fact;
    const { end = index, last } = isRestart(fact, index) ? endOfReplay(facts, index, replies) : {};
    if (last) {
      for (const { key } of facts.slice(index, end)) standsFor.set(key, last.key);
      index = end - 1;
      continue;
    }
    if (fact.type === 'reply' && fact.message !== NO_PARENT) replies.set(fact.message, fact);
    const parent = standsFor.get(fact.parent);
    kept.push(parent === undefined ? fact : { ...fact, parent });
  }
  return kept;
}
