import { and, count, eq, sql } from 'drizzle-orm';
import type { Page, PageQuery } from '../../shared/api/endpoint.ts';
import type { ListedProblem, Status, StoreSummary } from '../../shared/api/status.ts';
import { problems, sessions } from '../db/index-schema.ts';
import { problemOf } from '../db/problem-rows.ts';
import { version } from '../package-files.ts';
import type { Core } from './core.ts';
import { paged } from './paging.ts';

/** Many turns can stumble on one lost file; it is one problem. */
const sameDamage = [problems.storeId, problems.code, problems.file, problems.line];

function problemCounts({ index }: Core): Map<string, number> {
  const distinct = index
    .select({ storeId: problems.storeId })
    .from(problems)
    .groupBy(...sameDamage)
    .as('distinct_problems');
  const rows = index
    .select({ storeId: distinct.storeId, total: count() })
    .from(distinct)
    .groupBy(distinct.storeId)
    .all();
  return new Map(rows.map(({ storeId, total }) => [storeId, total]));
}

export function statusOf(core: Core): Status {
  const totals = core.index
    .select({
      sessionCount: count(),
      checkpointCount: sql<number>`total(${sessions.checkpointCount} - ${sessions.inheritedCount})`,
    })
    .from(sessions)
    .where(eq(sessions.visible, true))
    .get();
  return {
    indexing: core.indexer.indexing,
    progress: core.indexer.progress,
    resolving: core.idleResolver.working,
    sessionCount: totals?.sessionCount ?? 0,
    checkpointCount: totals?.checkpointCount ?? 0,
    problemCount: [...problemCounts(core).values()].reduce((sum, each) => sum + each, 0),
    demo: core.demo,
    version,
    dataDir: core.dataDir,
    homes: core.roots.machines.map((machine) => machine.home),
  };
}

export function storeSummaries(core: Core): StoreSummary[] {
  const sessionCounts = core.index
    .select({ storeId: sessions.storeId, total: count() })
    .from(sessions)
    .where(eq(sessions.visible, true))
    .groupBy(sessions.storeId)
    .all();
  const damage = problemCounts(core);
  return [...core.roots.all()].map(([id, { source, root }]) => {
    const listed = core.indexer.health.get(id);
    const problemCount = damage.get(id) ?? 0;
    const readable = problemCount > 0 ? 'problems' : 'ok';
    const health = !listed?.found && problemCount === 0 ? 'missing' : listed?.complete ? readable : 'partial';
    const sessionCount = sessionCounts.find(({ storeId }) => storeId === id)?.total ?? 0;
    return { id, source, root, health, sessionCount, problemCount };
  });
}

export function listProblems(
  { index }: Core,
  query: PageQuery & { storeId?: string; sessionId?: string },
): Page<ListedProblem> {
  const filter = and(
    query.storeId === undefined ? undefined : eq(problems.storeId, query.storeId),
    query.sessionId === undefined ? undefined : eq(problems.sessionId, query.sessionId),
  );
  return paged(query, ({ offset, limit }) =>
    index
      .select()
      .from(problems)
      .where(filter)
      .groupBy(...sameDamage)
      .orderBy(...sameDamage)
      .limit(limit)
      .offset(offset)
      .all()
      .map((row) => ({ ...problemOf(row), storeId: row.storeId, sessionId: row.sessionId })),
  );
}
