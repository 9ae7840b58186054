import { setTimeout as sleep } from 'node:timers/promises';
import { and, desc, eq, sql } from 'drizzle-orm';
import type { IndexDb } from '../../db/index-db.ts';
import { checkpoints, sessions } from '../../db/index-schema.ts';
import type { Events } from '../events.ts';
import type { Indexer } from '../indexing/indexer.ts';
import type { Resolver } from './resolver.ts';

const SLICE_MS = 100;
const SLICE_TURNS = 100;
/** Start-up has better uses for the cores. */
const START_DELAY_MS = 1000;
/** A session that nobody has opened gets no more than this, so thousands of copies of a huge file are left unread. */
const UNOPENED_SESSION_MS = 5000;

const unresolved = sql`${checkpoints.resolved} = 0`;

/** Resolves turns in idle time: opened sessions first, then the newest. */
export class IdleResolver {
  working = false;
  private queue: string[] = [];
  private readonly spentMs = new Map<string, number>();
  private stopped = false;

  constructor(
    private readonly index: IndexDb,
    private readonly indexer: Indexer,
    private readonly resolver: Resolver,
    private readonly events: Events,
  ) {}

  start(): void {
    this.resolver.onWanted = () => this.wake(0);
    this.indexer.afterPass(({ changed }) => {
      if (!changed) return;
      this.queue = this.unresolvedSessions();
      if (this.queue.length > 0) this.wake(START_DELAY_MS);
    });
  }

  stop(): void {
    this.stopped = true;
  }

  /** The newest last. */
  private unresolvedSessions(): string[] {
    const hasUnresolved = sql`exists (select 1 from ${checkpoints} where ${checkpoints.sessionId} = ${sessions.id} and ${unresolved})`;
    const rows = this.index
      .select({ id: sessions.id })
      .from(sessions)
      .where(hasUnresolved)
      .orderBy(sessions.updatedAtMs)
      .all();
    return rows.map((row) => row.id);
  }

  private wake(afterMs: number): void {
    if (this.working) return;
    this.working = true;
    void this.work(afterMs).catch((error) => this.events.reportFailure(error));
  }

  private async work(afterMs: number): Promise<void> {
    try {
      await sleep(afterMs, undefined, { ref: false });
      while (!this.stopped) {
        const opened = [...this.resolver.wanted].at(-1);
        const sessionId = opened ?? this.queue.at(-1);
        if (sessionId === undefined) break;
        if (opened === undefined && this.indexer.indexing) {
          await sleep(START_DELAY_MS, undefined, { ref: false });
          continue;
        }
        const spent = opened === undefined && (this.spentMs.get(sessionId) ?? 0) > UNOPENED_SESSION_MS;
        if (!spent && (await this.resolveSlice(sessionId))) continue;
        this.resolver.wanted.delete(sessionId);
        if (this.queue.at(-1) === sessionId) this.queue.pop();
      }
    } finally {
      this.working = false;
      this.events.emit({ topic: 'status' });
    }
  }

  /** True while the session is getting on and has more to do. */
  private async resolveSlice(sessionId: string): Promise<boolean> {
    const session = this.index.select().from(sessions).where(eq(sessions.id, sessionId)).get();
    const nextRows = (limit: number) =>
      this.index
        .select()
        .from(checkpoints)
        .where(and(eq(checkpoints.sessionId, sessionId), unresolved))
        .orderBy(desc(checkpoints.number))
        .limit(limit)
        .all();
    const rows = nextRows(SLICE_TURNS);
    if (!session || rows.length === 0) return false;
    const began = performance.now();
    await this.resolver.resolve(session, rows, { budgetMs: SLICE_MS });
    this.events.emit({ topic: 'history', sessionIds: [sessionId] });
    const [next] = nextRows(1);
    if (next) this.spentMs.set(sessionId, (this.spentMs.get(sessionId) ?? 0) + performance.now() - began);
    else this.spentMs.delete(sessionId);
    // On a full disk nothing is cached, and the same turn would come up for ever.
    return next !== undefined && next.key !== rows[0]?.key;
  }
}
