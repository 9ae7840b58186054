import { fewestEnough, oldestFirst, type SessionFacts } from '../../domain/retention.ts';
import type { TurnFacts } from '../../domain/turn.ts';
import type { Ledger } from './ledger.ts';
import { sumOf } from './meter.ts';
import { isEmpty } from './selection.ts';

export interface LimitedSession extends SessionFacts {
  id: string;
}

/** Where to start looking: as if each session's data were spread evenly over the turns that still have any. */
function guessCount(
  sessions: LimitedSession[],
  queue: TurnFacts[],
  bytesById: Map<string, number>,
  excessBytes: number,
) {
  const shares = new Map<TurnFacts, number>();
  for (const { id, turns } of sessions) {
    const holding = turns.filter((turn) => !isEmpty(turn));
    for (const turn of holding) shares.set(turn, (bytesById.get(id) ?? 0) / holding.length);
  }
  let freedBytes = 0;
  const last = queue.findIndex((turn) => {
    freedBytes += shares.get(turn) ?? 0;
    return freedBytes >= excessBytes;
  });
  return last < 0 ? queue.length : last + 1;
}

/**
 * The fewest of the oldest turns whose removal brings these sessions' checkpoint data within `maxBytes`, and the
 * protected turns among them. Only an adapter knows what turns share, so `freedBy` asks it.
 */
export async function turnsOverSize(
  sessions: LimitedSession[],
  maxBytes: number,
  ledger: Ledger,
  freedBy: (turnIds: ReadonlySet<string>) => Promise<number>,
): Promise<string[]> {
  const bytesById = new Map(sessions.map(({ id }) => [id, 0]));
  for (const { holding, owners } of ledger.entries) {
    const owner = holding.category === 'checkpoints' ? owners.find(({ id }) => bytesById.has(id)) : undefined;
    if (owner) bytesById.set(owner.id, (bytesById.get(owner.id) ?? 0) + holding.sizeBytes);
  }
  const excessBytes = sumOf(bytesById.values(), (bytes) => bytes) - maxBytes;
  if (excessBytes <= 0) return [];

  const queue = oldestFirst(sessions);
  const idsOf = (count: number) => queue.slice(0, count).map(({ id }) => id);
  const count = await fewestEnough(
    queue.length,
    guessCount(sessions, queue, bytesById, excessBytes),
    async (tried) => (await freedBy(new Set(idsOf(tried)))) >= excessBytes,
  );
  const queued = new Set(queue);
  const untilMs = queue[count]?.startedAtMs ?? Number.POSITIVE_INFINITY;
  const spared = sessions.flatMap(({ turns }) =>
    turns.filter((turn) => !queued.has(turn) && turn.startedAtMs < untilMs),
  );
  return [...idsOf(count), ...spared.map(({ id }) => id)];
}
