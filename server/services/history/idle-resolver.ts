import { setTimeout as sleep } from 'node:timers/promises';
import type { Events } from '../events.ts';
import type { Indexer } from '../indexing/indexer.ts';
import { Job } from '../job.ts';
import type { Log } from '../log.ts';
import type { History } from './history.ts';

const SLICE_MS = 100;
const SLICE_TURNS = 100;
/** Start-up has better uses for the cores. */
const START_DELAY_MS = 1000;
/** A session that nobody has opened gets no more than this, so thousands of copies of a huge file are left unread. */
const UNOPENED_SESSION_MS = 5000;

/** Resolves turns in idle time: opened sessions first, then the newest. */
export class IdleResolver {
  readonly job: Job;
  /** Sessions that someone has opened and that still have unresolved turns, the latest last. */
  private readonly opened = new Set<string>();
  /** The newest last. */
  private queue: string[] = [];
  private readonly spentMs = new Map<string, number>();

  constructor(
    private readonly history: History,
    private readonly indexer: Indexer,
    private readonly events: Events,
    log: Log,
  ) {
    this.job = new Job('resolving', log, { settleMs: 0 }, () => this.work());
  }

  hurry(sessionId: string): void {
    this.opened.delete(sessionId);
    this.opened.add(sessionId);
    this.job.soon();
  }

  /** Call it when the index has changed. */
  lookAgain(): void {
    this.queue = this.history.sessions.unresolvedIds();
    if (this.queue.length > 0) this.job.soon(START_DELAY_MS);
  }

  private async work(): Promise<void> {
    while (!this.job.stopped) {
      const opened = [...this.opened].at(-1);
      const sessionId = opened ?? this.queue.at(-1);
      if (sessionId === undefined) break;
      if (opened === undefined && this.indexer.indexing) {
        await sleep(START_DELAY_MS, undefined, { ref: false });
        continue;
      }
      const spent = opened === undefined && (this.spentMs.get(sessionId) ?? 0) > UNOPENED_SESSION_MS;
      if (!spent && (await this.resolveSlice(sessionId))) continue;
      this.opened.delete(sessionId);
      if (this.queue.at(-1) === sessionId) this.queue.pop();
    }
    this.events.emit({ topic: 'status' });
  }

  /** True while the session is getting on and has more to do. */
  private async resolveSlice(sessionId: string): Promise<boolean> {
    const { turns, resolver } = this.history;
    const slice = turns.unresolved(sessionId, SLICE_TURNS);
    const [first] = slice;
    if (!first) return false;
    const began = performance.now();
    await resolver.readSession(first.session, slice, SLICE_MS);
    this.events.emit({ topic: 'history', sessionIds: [sessionId] });
    const [next] = turns.unresolved(sessionId, 1);
    if (next) this.spentMs.set(sessionId, (this.spentMs.get(sessionId) ?? 0) + performance.now() - began);
    else this.spentMs.delete(sessionId);
    // On a full disk nothing is cached, and the same turn would come up for ever.
    return next !== undefined && next.id !== first.id;
  }
}
