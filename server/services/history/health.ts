import { and, count, eq, sql } from 'drizzle-orm';
import type { Page, PageQuery } from '../../../shared/api/endpoint.ts';
import type { ListedProblem, Status, StoreSummary } from '../../../shared/api/status.ts';
import type { IndexDb } from '../../db/index-db.ts';
import { problems, sessions } from '../../db/index-schema.ts';
import { problemOf } from '../../db/problem-rows.ts';
import type { Indexer } from '../indexing/indexer.ts';
import type { StoreRoots } from '../indexing/store-roots.ts';
import { paged } from '../paging.ts';

/** Many turns can stumble on one lost file; it is one problem. */
const sameDamage = [problems.storeId, problems.code, problems.file, problems.line];

/** How much the stores hold, and what is wrong with them. */
export class Health {
  constructor(
    private readonly index: IndexDb,
    private readonly roots: StoreRoots,
    private readonly indexer: Indexer,
  ) {}

  totals(): Pick<Status, 'sessionCount' | 'checkpointCount' | 'problemCount'> {
    const checkpointCount = sql<number>`total(${sessions.checkpointCount} - ${sessions.inheritedCount})`;
    const totals = this.index
      .select({ sessionCount: count(), checkpointCount })
      .from(sessions)
      .where(eq(sessions.visible, true))
      .get();
    const problemCount = [...this.problemCounts().values()].reduce((sum, each) => sum + each, 0);
    return { sessionCount: 0, checkpointCount: 0, ...totals, problemCount };
  }

  stores(): StoreSummary[] {
    const sessionCounts = this.index
      .select({ storeId: sessions.storeId, total: count() })
      .from(sessions)
      .where(eq(sessions.visible, true))
      .groupBy(sessions.storeId)
      .all();
    const damage = this.problemCounts();
    return [...this.roots.all()].map(([id, { source, root }]) => {
      const listed = this.indexer.health.get(id);
      const problemCount = damage.get(id) ?? 0;
      const readable = problemCount > 0 ? 'problems' : 'ok';
      const health = !listed?.found && problemCount === 0 ? 'missing' : listed?.complete ? readable : 'partial';
      const sessionCount = sessionCounts.find(({ storeId }) => storeId === id)?.total ?? 0;
      return { id, source, root, health, sessionCount, problemCount };
    });
  }

  problems(query: PageQuery & { storeId?: string; sessionId?: string }): Page<ListedProblem> {
    const filter = and(
      query.storeId === undefined ? undefined : eq(problems.storeId, query.storeId),
      query.sessionId === undefined ? undefined : eq(problems.sessionId, query.sessionId),
    );
    return paged(query, ({ offset, limit }) =>
      this.index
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

  private problemCounts(): Map<string, number> {
    const distinct = this.index
      .select({ storeId: problems.storeId })
      .from(problems)
      .groupBy(...sameDamage)
      .as('distinct_problems');
    const rows = this.index
      .select({ storeId: distinct.storeId, total: count() })
      .from(distinct)
      .groupBy(distinct.storeId)
      .all();
    return new Map(rows.map(({ storeId, total }) => [storeId, total]));
  }
}
