import { and, count, eq, gt, inArray, or, type SQL, sql } from 'drizzle-orm';
import type { Page, PageQuery } from '../../../shared/api/endpoint.ts';
import type { ExpiringSession } from '../../../shared/api/pins.ts';
import { SOON_MS, SOON_TURNS } from '../../../shared/expiry.ts';
import { checkpoints, sessions } from '../../db/index-schema.ts';
import type { Core } from '../core.ts';
import type { LocatedCheckpoint } from '../history/checkpoints.ts';
import { paged } from '../paging.ts';

// The estimates of `checkpointOf`, in SQL, so that they can be asked of every checkpoint at once.
const byAge = sql`${checkpoints.startedAtMs} + ${sessions.turnAgeMs}`;
const expiresAtMs = sql`coalesce(min(${sessions.expiresAtMs}, ${byAge}), ${sessions.expiresAtMs}, ${byAge})`;
const laterTurns = sql`iif(${sessions.countsOnlyChanges},
  max(0, ${sessions.changedCount} - ${checkpoints.changeNumber}), ${sessions.checkpointCount} - ${checkpoints.number})`;
const expiresInTurns = sql`iif(${checkpoints.storePinned}, null, max(0, ${sessions.keepsLast} - ${laterTurns}))`;

function isExpiring(nowMs: number): SQL | undefined {
  return and(
    eq(sessions.visible, true),
    eq(checkpoints.sessionId, sessions.id),
    or(sql`${expiresAtMs} < ${nowMs + SOON_MS}`, sql`${expiresInTurns} <= ${SOON_TURNS}`),
    gt(checkpoints.fileCount, 0),
    eq(checkpoints.copied, false),
    sql`${checkpoints.turn} ->> 'cleaned' is not true`,
  );
}

export function listExpiring({ index, now }: Core, query: PageQuery): Page<ExpiringSession> {
  const { id, title, source, workspace } = sessions;
  const first = {
    expiresAtMs: sql<number | null>`min(${expiresAtMs})`,
    expiresInTurns: sql<number | null>`min(${expiresInTurns})`,
  };
  return paged(query, ({ offset, limit }) =>
    index
      .select({ id, title, source, workspace, checkpointCount: count(), ...first })
      .from(sessions)
      .crossJoin(checkpoints)
      .where(isExpiring(now()))
      .groupBy(id)
      .orderBy(sql`iif(${first.expiresInTurns} <= ${SOON_TURNS}, ${now()}, ${first.expiresAtMs})`, id)
      .limit(limit)
      .offset(offset)
      .all(),
  );
}

export function expiringTurns({ index, now }: Core, sessionIds?: string[]): LocatedCheckpoint[] {
  return index
    .select({ row: checkpoints, session: sessions })
    .from(sessions)
    .crossJoin(checkpoints)
    .where(and(sessionIds && inArray(sessions.id, sessionIds), isExpiring(now())))
    .orderBy(sessions.id, checkpoints.number)
    .all();
}
