import { and, desc, eq } from 'drizzle-orm';
import type { Conflict } from '../../../shared/api/restore.ts';
import type { Side } from '../../../shared/model.ts';
import { checkpointPaths, checkpoints, paths, sessions } from '../../db/index-schema.ts';
import { scannedTurnOf } from '../../db/turn-row.ts';
import { hasSameBytes } from '../../domain/restore/moves.ts';
import type { Core } from '../core.ts';
import type { LocatedCheckpoint } from '../history/checkpoints.ts';
import { linkTo, type Turn } from './timeline.ts';

/** How many turns are resolved to learn who changed a file, or what it last held. */
const MAX_LOOKS = 12;

/** The turns of every session that name a file, newest first. A turn that a fork inherited is listed once. */
export function turnsNaming({ index }: Core, path: string): LocatedCheckpoint[] {
  return index
    .select({ row: checkpoints, session: sessions })
    .from(paths)
    .innerJoin(checkpointPaths, eq(checkpointPaths.pathId, paths.id))
    .innerJoin(checkpoints, eq(checkpoints.key, checkpointPaths.checkpointKey))
    .innerJoin(sessions, eq(sessions.id, checkpoints.sessionId))
    .where(and(eq(paths.path, path), eq(checkpoints.inherited, false)))
    .orderBy(desc(checkpoints.startedAtMs))
    .all();
}

export const endOf = ({ row }: LocatedCheckpoint): number => scannedTurnOf(row).endedAtMs || row.startedAtMs;

async function* changesIn(core: Core, turns: LocatedCheckpoint[], path: string) {
  for (const turn of turns.slice(0, MAX_LOOKS)) {
    const [files] = await core.resolver.cachedTurns(turn.session, [turn.row]);
    const file = files?.find((each) => each.path === path);
    if (file) yield { turn, file };
  }
}

/** The turn that changed a file after `sinceMs`: the one that left it as `found`, or else the newest. */
export async function whoChanged(
  core: Core,
  { session }: Turn,
  path: string,
  { sinceMs, found, exactly }: { sinceMs: number; found: Side; exactly: boolean },
): Promise<Conflict | undefined> {
  const candidates = turnsNaming(core, path).filter(
    (other) =>
      other.row.status !== 'undone' &&
      // Another store's record of this same conversation is not another session.
      (other.session.id === session.id || other.session.conversationId !== session.conversationId) &&
      endOf(other) > sinceMs,
  );
  let culprit: LocatedCheckpoint | undefined;
  for await (const { turn, file } of changesIn(core, candidates, path)) {
    const leftIt = hasSameBytes(file.after, found);
    if (leftIt || (!exactly && !culprit && turn.session.id !== session.id)) culprit = turn;
    if (leftIt) break;
  }
  return (
    culprit && { cause: culprit.session.id === session.id ? 'later-turn' : 'other-session', turn: linkTo(culprit) }
  );
}

/** The newest content that any turn before `beforeMs` recorded for a file. */
export async function lastKnownContent(core: Core, path: string, beforeMs: number): Promise<Side | undefined> {
  const earlier = turnsNaming(core, path).filter(({ row }) => row.startedAtMs < beforeMs);
  for await (const { file } of changesIn(core, earlier, path)) {
    const side = [file.after, file.before].find(({ state }) => state === 'present');
    if (side?.state === 'present') return { ...side, certainty: 'inferred', reason: 'last-known-content' };
  }
  return undefined;
}
