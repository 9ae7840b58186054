import {
  hasLimit,
  type KeptBecause,
  type RetentionLimits,
  type RetentionPolicy,
  type Verdict,
} from '../../shared/api/retention.ts';
import { DAY_MS } from '../../shared/expiry.ts';
import type { TurnFacts } from './turn.ts';

/** Why nothing of a session may be touched. */
export type Shield = Extract<KeptBecause, 'running' | 'recent' | 'unreadable' | 'unsupported'>;

export interface SessionFacts {
  workspace: string | null;
  shield?: Shield;
  /** In session order. */
  turns: TurnFacts[];
}

export function limitsOf(policy: RetentionPolicy, workspace: string | null): RetentionLimits {
  return policy.overrides.find((override) => override.workspace === workspace) ?? policy;
}

function protectionOf(turn: TurnFacts, { shield }: SessionFacts): KeptBecause | undefined {
  if (turn.pinned || turn.flagged) return 'pinned';
  return turn.open ? 'open' : shield;
}

/** The order in which a size limit takes turns. Within a session it is session order, whatever the clock did. */
export function oldestFirst(sessions: readonly SessionFacts[]): TurnFacts[] {
  const queue = sessions.flatMap((session) => {
    let atMs = Number.NEGATIVE_INFINITY;
    const sessionKey = session.turns[0]?.id ?? '';
    return session.turns.flatMap((turn, position) => {
      atMs = Math.max(atMs, turn.startedAtMs);
      return protectionOf(turn, session) ? [] : { turn, atMs, sessionKey, position };
    });
  });
  const byKey = (a: string, b: string) => Number(a > b) - Number(a < b);
  queue.sort((a, b) => a.atMs - b.atMs || byKey(a.sessionKey, b.sessionKey) || a.position - b.position);
  return queue.map(({ turn }) => turn);
}

/**
 * The smallest count from 1 to `length` that is enough, or `length` if none is. Asking reads the disk, so the search
 * works outwards from a guess; the answer does not depend on the guess.
 */
export async function fewestEnough(
  length: number,
  guess: number,
  isEnough: (count: number) => Promise<boolean>,
): Promise<number> {
  let [tooFew, enough] = [0, length];
  let count = guess;
  for (let stride = 1; enough - tooFew > 1; stride *= 2) {
    if (count <= tooFew || count >= enough) count = stride === 1 ? edgeNear(count) : (tooFew + enough) >> 1;
    if (await isEnough(count)) [enough, count] = [count, count - stride];
    else [tooFew, count] = [count, count + stride];
  }
  return enough;

  function edgeNear(outside: number): number {
    return outside <= tooFew ? tooFew + 1 : enough - 1;
  }
}

/**
 * A verdict for each turn of a session. Each limit is judged by itself, and that is what makes a looser policy never
 * remove more. `overSize` holds the turns that the size limit takes.
 */
export function verdictsOf(
  session: SessionFacts,
  limits: RetentionLimits,
  { nowMs, overSize }: { nowMs: number; overSize: ReadonlySet<string> },
): Verdict[] {
  const { keepLatest, maxAgeDays } = limits;
  return session.turns.map((turn, position) => {
    const protection = protectionOf(turn, session);
    if (protection) return protection;
    if (keepLatest !== null && session.turns.length - position > keepLatest) return 'past-latest';
    // A store that lost its times reports zero, and unknown is not old.
    if (maxAgeDays !== null && turn.startedAtMs > 0 && nowMs - turn.startedAtMs > maxAgeDays * DAY_MS) return 'too-old';
    if (overSize.has(turn.id)) return 'over-size';
    return hasLimit(limits) ? 'within-limits' : 'no-limit';
  });
}
