import type { Checkpoint, CheckpointBook } from '../transcript/checkpoints.ts';
import { type Fact, keyOf, type Link, NO_PARENT, type Prompt } from '../transcript/facts.ts';
import { isRestart, withoutReplays } from '../transcript/replayed-rows.ts';

/** A prompt and the rows that hang from it. */
export interface Exchange {
  prompt: Link & Prompt;
  /** The exchange that the conversation went on from. */
  parent: Exchange | undefined;
  facts: Fact[];
  checkpoint: Checkpoint | undefined;
  /** Positions in the transcript's facts. */
  firstIndex: number;
  lastIndex: number;
}

export interface Conversation {
  /** In file order. */
  exchanges: Exchange[];
  /** Some row, other than the first, hangs from nothing, or from a row that is not among these. */
  hasLooseEnds: boolean;
  hasRow(key: number): boolean;
}

/** Where a prompt's own row was lost, its checkpoint still shows that a turn began. */
function withLostPrompts(facts: Fact[], book: CheckpointBook, keys: Map<number, number>): Fact[] {
  const lost = new Map<number, Checkpoint>();
  for (const checkpoint of book.byId.values()) {
    const key = keyOf(checkpoint.id);
    if (!keys.has(key)) lost.set(key, checkpoint);
  }
  if (lost.size === 0) return facts;
  return facts.flatMap((fact, index): Fact[] => {
    const checkpoint = index > 0 && fact.type !== 'boundary' ? lost.get(fact.parent) : undefined;
    if (!checkpoint) return [fact];
    lost.delete(fact.parent);
    const link = { key: fact.parent, parent: facts[index - 1]?.key ?? NO_PARENT, atMs: checkpoint.atMs };
    return [{ ...link, type: 'prompt', id: checkpoint.id, text: '', role: 'command' }, fact];
  });
}

/** Gives each row to the nearest prompt up its chain of parents, or else to the latest prompt above it. */
export function conversationOf(allFacts: Fact[], book: CheckpointBook): Conversation & { facts: Fact[] } {
  const indexByKey = new Map<number, number>();
  const distinct = withoutReplays(allFacts).filter(
    ({ key }) => !indexByKey.has(key) && indexByKey.set(key, indexByKey.size),
  );
  const facts = withLostPrompts(distinct, book, indexByKey);
  const exchanges: Exchange[] = [];
  /** Null: the row hangs from the start of the conversation. */
  const owners: (Exchange | null | undefined)[] = [];
  const latestAbove: (Exchange | undefined)[] = [];
  for (const [index, fact] of facts.entries()) {
    if (facts !== distinct) indexByKey.set(fact.key, index);
    latestAbove.push(exchanges.at(-1));
    owners.push(undefined);
    if (fact.type !== 'prompt') continue;
    const checkpoint = book.byId.get(fact.id);
    if (fact.role === 'notification' && !checkpoint) continue;
    const exchange = { prompt: fact, parent: undefined, facts: [], checkpoint, firstIndex: index, lastIndex: index };
    owners[index] = exchange;
    exchanges.push(exchange);
  }

  let hasLooseEnds = facts.length > distinct.length || allFacts.some(isRestart);
  function ownerAbove(start: number): Exchange | null {
    const walked: number[] = [];
    let owner: Exchange | null | undefined;
    for (let index = start; owner === undefined; ) {
      const fact = facts[index] as Fact;
      const parentIndex = facts[index - 1]?.key === fact.parent ? index - 1 : indexByKey.get(fact.parent);
      if (parentIndex === undefined) {
        if (index > 0 && fact.parent !== NO_PARENT) hasLooseEnds = true;
        // A rewind to the very start leaves no parent. A compaction has none either, and is no rewind.
        const isFromStart = fact.parent === NO_PARENT && (fact.type === 'prompt' || fact.type === 'other');
        owner = isFromStart ? null : (latestAbove[index] ?? null);
      } else {
        owner = owners[parentIndex];
        if (owner !== undefined) break;
        // Marking the row ends a chain that loops, as those of forks can.
        owners[parentIndex] = latestAbove[start] ?? null;
        walked.push(parentIndex);
        index = parentIndex;
      }
    }
    for (const index of walked) owners[index] = owner;
    return owner;
  }

  for (const [index, fact] of facts.entries()) {
    let owner = owners[index];
    if (owner?.prompt === fact) {
      const parent = ownerAbove(index);
      owner.parent =
        parent && (indexByKey.get(parent.prompt.key) ?? 0) >= index ? latestAbove[index] : (parent ?? undefined);
      continue;
    }
    if (owner === undefined) owner = ownerAbove(index);
    if (owner === null && fact.type !== 'other') owner = latestAbove[index] ?? null;
    owners[index] = owner;
    if (!owner) continue;
    owner.facts.push(fact);
    owner.firstIndex = Math.min(owner.firstIndex, index);
    owner.lastIndex = Math.max(owner.lastIndex, index);
  }
  return { facts, exchanges, hasLooseEnds, hasRow: (key) => indexByKey.has(key) };
}
