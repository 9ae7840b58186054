import { and, asc, count, desc, eq, gt, sql } from 'drizzle-orm';
import type { Page, PageQuery } from '../../../shared/api/endpoint.ts';
import type {
  CheckpointCounts,
  CheckpointDetail,
  CheckpointQuery,
  ListedCheckpoint,
} from '../../../shared/api/history.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { Checkpoint } from '../../../shared/model.ts';
import type { IndexDb } from '../../db/index-db.ts';
import { type CheckpointRow, checkpoints, type SessionRow, sessions } from '../../db/index-schema.ts';
import { countsOf } from '../../db/resolution-rows.ts';
import { scannedTurnOf } from '../../db/turn-row.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import { paged } from '../paging.ts';
import type { Resolver } from './resolver.ts';
import type { Sessions } from './sessions.ts';
import { checkpointOf } from './views.ts';

/** A timeline waits this long for its line counts. The rest follow from the background. */
const TIMELINE_BUDGET_MS = 60;

const isPinned = sql<number>`(${checkpoints.storePinned} or ${checkpoints.copied})`;

export interface LocatedCheckpoint {
  row: CheckpointRow;
  session: SessionRow;
}

export function listedCheckpointOf({ row, session }: LocatedCheckpoint): ListedCheckpoint {
  const { id, title, source, workspace } = session;
  return { ...checkpointOf(row, session), session: { id, title, source, workspace } };
}

export class Checkpoints {
  constructor(
    private readonly index: IndexDb,
    private readonly sessions: Sessions,
    private readonly resolver: Resolver,
    private readonly pool: WorkerPool,
  ) {}

  locate(id: string): LocatedCheckpoint {
    const row = this.index.select().from(checkpoints).where(eq(checkpoints.id, id)).get();
    if (!row) throw new RewindowError('not_found', 'There is no such checkpoint. Its agent may have removed it.');
    return { row, session: this.sessions.row(row.sessionId) };
  }

  /** Oldest first. */
  rowsOf(sessionId: string, afterNumber = 0, limit = -1): CheckpointRow[] {
    return this.index
      .select()
      .from(checkpoints)
      .where(and(eq(checkpoints.sessionId, sessionId), gt(checkpoints.number, afterNumber)))
      .orderBy(checkpoints.number)
      .limit(limit)
      .all();
  }

  async timeline(sessionId: string, query: PageQuery): Promise<Page<Checkpoint>> {
    const session = this.sessions.row(sessionId);
    const read = () => paged(query, ({ offset, limit }) => this.rowsOf(sessionId, offset, limit));
    let page = read();
    // The newest turns are the ones on screen first.
    const unresolved = page.items.filter((row) => !row.resolved).reverse();
    if (unresolved.length > 0) {
      await this.resolver.resolveSome(session, unresolved, TIMELINE_BUDGET_MS);
      page = read();
    }
    return { ...page, items: page.items.map((row) => checkpointOf(row, session)) };
  }

  async detail(id: string): Promise<CheckpointDetail> {
    const { row, session } = this.locate(id);
    const files = await this.resolver.readTurn(session, row);
    const { commands, outsideTools } = scannedTurnOf(row);
    const effects = await this.pool.tasks('restore').effectsOf({ commands, outsideTools }, files);
    return { ...checkpointOf({ ...row, ...countsOf(files) }, session), files, effects, commands };
  }

  list(query: CheckpointQuery): Page<ListedCheckpoint> {
    const filter = and(
      // The plus keeps SQLite on the order's index, so that a page costs a page and not a sort of everything.
      sql`+${checkpoints.inherited} = 0`,
      query.status && eq(checkpoints.status, query.status),
      query.pinned === undefined ? undefined : sql`${isPinned} = ${Number(query.pinned)}`,
      query.changed === undefined ? undefined : sql`(${checkpoints.fileCount} > 0) = ${Number(query.changed)}`,
    );
    const page = paged(query, ({ offset, limit }) => {
      const fields = { row: checkpoints, session: sessions };
      const belongs = eq(sessions.id, checkpoints.sessionId);
      const ordered =
        query.order === 'session'
          ? this.index
              .select(fields)
              .from(sessions)
              .crossJoin(checkpoints)
              .where(and(belongs, eq(sessions.visible, true), filter))
              .orderBy(desc(sessions.updatedAtMs), asc(sessions.id), desc(checkpoints.number))
          : this.index
              .select(fields)
              .from(checkpoints)
              .crossJoin(sessions)
              .where(and(belongs, filter))
              .orderBy(desc(checkpoints.key));
      return ordered.limit(limit).offset(offset).all();
    });
    return { ...page, items: page.items.map(listedCheckpointOf) };
  }

  counts(): CheckpointCounts {
    const counts: CheckpointCounts = { all: 0, active: 0, kept: 0, undone: 0, open: 0, pinned: 0 };
    const groups = this.index
      .select({ status: checkpoints.status, total: count(), pinned: sql<number>`total(${isPinned})` })
      .from(checkpoints)
      .where(eq(checkpoints.inherited, false))
      .groupBy(checkpoints.status)
      .all();
    for (const { status, total, pinned } of groups) {
      counts[status] = total;
      counts.all += total;
      counts.pinned += pinned;
    }
    return counts;
  }
}
