import { RewindowError } from '../../../shared/errors.ts';
import type { KnownSession, ResolvedTurn, Turn } from '../../domain/turn.ts';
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
  /** The turns that have been recorded since it was loaded. */
  added(): Turn[];
}

/** The files of each turn are as last resolved. Pass those that will be written from to `readAgain`. */
export async function loadTimeline({ turns, resolver }: History, checkpointId: string): Promise<Timeline> {
  const subject = await resolver.readOne(turns.get(checkpointId));
  const { session, inStore } = subject;
  const all = (await resolver.cached(turns.of(session))).map((turn) => (turn.id === checkpointId ? subject : turn));
  const rules = (inStore && session.store && adapterFor(session.source).restoreRules) || {};
  return { session, turns: all, subject, rules, added: () => turns.of(session, { offset: all.length }) };
}

/** The subject's own session up to it, and from there on the turns of every session in a workspace. */
export async function widenTimeline(
  { workspaces, resolver }: History,
  timeline: Timeline,
  workspaceId: string,
): Promise<Timeline> {
  const { subject, session } = timeline;
  const workspace = workspaces.pathOf(workspaceId);
  if (!workspaces.idsIn(workspace).includes(session.workspaceId ?? ''))
    throw new RewindowError('bad_request', `That turn did not run in ${workspace}.`);
  const known = new Set(timeline.turns.map(({ identity }) => identity));
  const added = () =>
    workspaces.turnsIn(workspace, { sinceMs: subject.startedAtMs }).filter(({ identity }) => !known.has(identity));
  const earlier = timeline.turns.filter(({ number }) => number <= subject.number);
  const later = await resolver.read(
    [...timeline.turns.slice(earlier.length), ...added()].sort((a, b) => a.startedAtMs - b.startedAtMs),
  );
  for (const { identity } of later) known.add(identity);
  return { session: { ...session, workspace }, turns: [...earlier, ...later], subject, rules: {}, added };
}
