import { and, eq, inArray, isNotNull, sql } from 'drizzle-orm';
import type { IndexDb } from '../../db/index-db.ts';
import { checkpoints, sessions } from '../../db/index-schema.ts';

/**
 * Some agents copy turns into a fork without saying so. Of the sessions that share a turn, the one created first
 * owns it and the others inherited it. Returns the sessions that changed.
 */
export function linkForks(index: IndexDb): string[] {
  const shared = index
    .select({ lineage: checkpoints.lineage })
    .from(checkpoints)
    .where(isNotNull(checkpoints.lineage))
    .groupBy(checkpoints.lineage)
    .having(sql`count(*) > 1`);
  const { key, sessionId, lineage, number, storeInherited } = checkpoints;
  const copies = index
    .select({ key, sessionId, lineage, number, storeInherited })
    .from(checkpoints)
    .innerJoin(sessions, eq(sessions.id, sessionId))
    .where(and(isNotNull(lineage), inArray(lineage, shared)))
    .orderBy(storeInherited, sessions.createdAtMs, sessions.updatedAtMs, sessions.id, number)
    .all();

  const owners = new Map<number | null, string>();
  const inherited = new Map<number, string>();
  const parents = new Map<string, string>();
  for (const copy of copies) {
    const owner = owners.get(copy.lineage) ?? copy.sessionId;
    owners.set(copy.lineage, owner);
    if (owner === copy.sessionId) continue;
    if (!copy.storeInherited) inherited.set(copy.key, copy.sessionId);
    // The owner of its newest inherited turn is the session that it was forked from.
    parents.set(copy.sessionId, owner);
  }

  const changed = new Set<string>();
  const marked = index
    .select({ key, sessionId })
    .from(checkpoints)
    .where(and(eq(checkpoints.inherited, true), eq(storeInherited, false)))
    .all();
  const mark = (checkpointKey: number, inSession: string, value: boolean): void => {
    index.update(checkpoints).set({ inherited: value }).where(eq(key, checkpointKey)).run();
    changed.add(inSession);
  };
  for (const row of marked) if (!inherited.delete(row.key)) mark(row.key, row.sessionId, false);
  for (const [checkpointKey, inSession] of inherited) mark(checkpointKey, inSession, true);

  index.update(sessions).set({ lineageParentId: null }).where(isNotNull(sessions.lineageParentId)).run();
  for (const [id, lineageParentId] of parents)
    index.update(sessions).set({ lineageParentId }).where(eq(sessions.id, id)).run();
  return [...changed];
}
