import type { KnownSession, ResolvedTurn } from '../../domain/turn.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { RestoreRules } from '../../stores/store.ts';
import type { History } from '../history/history.ts';

/** One session's turns, and the one among them that a request names. */
export interface Timeline {
  session: KnownSession;
  turns: ResolvedTurn[];
  subject: ResolvedTurn;
  /** The agent's own, for as long as it has the turn. */
  rules: RestoreRules;
}

/** The files of each turn are as last resolved. Pass those that will be written from to `readAgain`. */
export async function loadTimeline({ turns, resolver }: History, checkpointId: string): Promise<Timeline> {
  const subject = await resolver.readOne(turns.get(checkpointId));
  const { session, inStore } = subject;
  const all = (await resolver.cached(turns.of(session))).map((turn) => (turn.id === checkpointId ? subject : turn));
  const rules = (inStore && session.store && adapterFor(session.source).restoreRules) || {};
  return { session, turns: all, subject, rules };
}
