import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Progress } from '../../../shared/api/status.ts';
import { emptyIndexDb, type IndexDb, isDamaged, scrubIndexDb } from '../../db/index-db.ts';
import type { Store } from '../../stores/store.ts';
import { BACKGROUND_THREADS, type WorkerPool } from '../../workers/pool.ts';
import type { ListedSession, StoreListing } from '../../workers/tasks/indexing.ts';
import type { Events } from '../events.ts';
import type { IndexWriter, KnownSession } from './index-writer.ts';
import type { StoreRoots } from './store-roots.ts';

/** The first batch is small so that the newest sessions show at once. */
const FIRST_BATCH = 4;
const BATCH = 24;
/** How many of a store's batches may be under way. Other stores and other work get their turn in between. */
const OPEN_BATCHES = 2 * BACKGROUND_THREADS;

export type StoreHealth = Omit<StoreListing, 'sessions' | 'digest'> & { digest?: number };

export interface IndexerParts {
  index: IndexDb;
  writer: IndexWriter;
  roots: StoreRoots;
  pool: WorkerPool;
  events: Events;
  now(): number;
}

/** The first depth of indexing: lists every store, and scans the sessions whose fingerprint has changed. */
export class Indexer {
  readonly health = new Map<string, StoreHealth>();
  /** Long work in the background takes one of these, so that the spare thread is left for clicks. */
  readonly slots = pLimit(BACKGROUND_THREADS);
  private readonly onePassAtATime = pLimit(1);
  private readonly oneWriteAtATime = pLimit(1);
  /** Counts the passes that found a change. */
  changeCount = 0;
  private thoroughPasses = 0;
  private everFinished = false;
  private rebuilding: Promise<boolean> | undefined;
  private scanned: Progress = { done: 0, total: 0 };

  constructor(private readonly parts: IndexerParts) {}

  get indexing(): boolean {
    return !this.everFinished || this.thoroughPasses > 0 || this.scanned.total > BATCH;
  }

  get progress(): Progress | null {
    return this.indexing ? this.scanned : null;
  }

  /** The first pass. The index may be behind state.db, after a crash, or damaged. */
  async start(): Promise<void> {
    await this.thoroughPass(async () => this.applyUserData()).catch(async (error) => {
      if (!(await this.rebuildIfDamaged())) throw error;
    });
  }

  /** Resolves once sessions, checkpoints and search reflect the disk, taking nothing as unchanged. */
  rescan(): Promise<void> {
    return this.thoroughPass(async () => {});
  }

  /** Ask after any unexplained failure. True once a damaged index has been built anew. */
  async rebuildIfDamaged(): Promise<boolean> {
    if (!this.rebuilding && !isDamaged(this.parts.index)) return false;
    this.rebuilding ??= this.thoroughPass(async () => {
      await emptyIndexDb(this.parts.index);
      this.applyUserData();
    })
      .then(() => true)
      .finally(() => {
        this.rebuilding = undefined;
      });
    return this.rebuilding;
  }

  /** Resolves once the sessions and checkpoints of these stores, or of all, reflect the disk. */
  refresh(storeIds?: readonly string[]): Promise<void> {
    return this.onePassAtATime(() => this.pass(storeIds));
  }

  /** Leaves nothing in the file of the sessions that it has forgotten. */
  scrub(): Promise<void> {
    return this.onePassAtATime(() => scrubIndexDb(this.parts.index));
  }

  foundStoreIds(): string[] {
    return [...this.health].filter(([, health]) => health.found).map(([storeId]) => storeId);
  }

  /** Call after changing pins, standings or local titles in state.db. */
  applyUserData(sessionIds?: string[]): void {
    this.parts.writer.applyUserData(sessionIds);
    this.parts.events.emit({ topic: 'history', sessionIds });
  }

  private async thoroughPass(prepare: () => Promise<void>): Promise<void> {
    this.thoroughPasses++;
    try {
      await this.onePassAtATime(async () => {
        // Another thread's cache or a failed scan may have hidden something, so nothing is taken as unchanged.
        for (const health of this.health.values()) health.digest = undefined;
        await prepare();
        await this.pass();
      });
    } finally {
      this.thoroughPasses--;
      this.everFinished = true;
      this.parts.events.emit({ topic: 'status' });
    }
  }

  private async pass(storeIds?: readonly string[]): Promise<void> {
    const { index, writer, roots, events } = this.parts;
    const stores = [...roots.all()].filter(([id]) => !storeIds || storeIds.includes(id));
    try {
      const outcomes = await Promise.allSettled(stores.map(([id, store]) => this.refreshStore(id, store)));
      const failure = outcomes.find((outcome) => outcome.status === 'rejected');
      if (failure) throw failure.reason;
      const dropped = storeIds ? false : this.dropRemovedStores();
      if (!dropped && !outcomes.some((outcome) => outcome.status === 'fulfilled' && outcome.value)) return;
      this.changeCount++;
      const relinked = writer.linkForks();
      if (this.scanned.total > BATCH) index.$client.pragma('wal_checkpoint(TRUNCATE)');
      events.emit({ topic: 'history', sessionIds: relinked });
      events.emit({ topic: 'status' });
    } finally {
      this.scanned = { done: 0, total: 0 };
    }
  }

  private dropRemovedStores(): boolean {
    const { writer, roots } = this.parts;
    const seen = this.everFinished ? [...this.health.keys()] : writer.storeIds();
    const removed = seen.filter((storeId) => !roots.all().has(storeId));
    for (const storeId of removed) {
      this.health.delete(storeId);
      writer.writeStoreProblems(storeId, []);
      this.forget(writer.known(storeId));
    }
    return removed.length > 0;
  }

  private forget(known: Map<string, KnownSession>): string[] {
    const sessionIds = [...known].filter(([, session]) => session.entry !== null).map(([id]) => id);
    if (sessionIds.length > 0) {
      this.parts.writer.forget(sessionIds);
      this.parts.events.emit({ topic: 'history', sessionIds });
    }
    return sessionIds;
  }

  /** False when nothing has changed since the last pass. */
  private async refreshStore(storeId: string, store: Store): Promise<boolean> {
    const { writer, pool, events, now } = this.parts;
    const knownDigest = this.health.get(storeId)?.digest;
    const listing = await this.slots(() => pool.tasks('indexing').listStore(store, now(), knownDigest));
    if (!listing) return false;
    const { sessions, digest, ...rest } = listing;
    const health: StoreHealth = rest;
    this.health.set(storeId, health);
    writer.writeStoreProblems(storeId, listing.problems);

    const known = writer.known(storeId);
    const stale: ListedSession[] = [];
    const restated: ListedSession[] = [];
    const resumable = new Set(known.keys());
    for (const session of sessions) {
      const before = known.get(session.id);
      known.delete(session.id);
      if (before?.scannedAt !== session.stamp) stale.push(session);
      else if (before.entry !== session.entryJson) restated.push(session);
    }
    // What could not be listed may still be there.
    if (listing.complete || (!listing.found && listing.problems.length === 0)) this.forget(known);
    else this.forget(new Map([...known].filter(([, { entry }]) => JSON.parse(entry ?? '{}').kept === 'only')));
    if (restated.length > 0) {
      writer.writeEntries(restated);
      events.emit({ topic: 'history', sessionIds: restated.map((session) => session.id) });
    }

    // A deleted session's time is that of its leftover folders, which says little about its place in the list.
    stale.sort((a, b) => Number(a.isDeleted) - Number(b.isDeleted) || b.modifiedAtMs - a.modifiedAtMs);
    this.scanned.total += stale.length;
    const batches: Promise<void>[] = [];
    const fewAtATime = pLimit(OPEN_BATCHES);
    for (let start = 0, size = FIRST_BATCH; start < stale.length; start += size, size = BATCH) {
      batches.push(fewAtATime(() => this.scanBatch(store, stale.slice(start, start + size), resumable)));
    }
    const failure = (await Promise.allSettled(batches)).find((outcome) => outcome.status === 'rejected');
    if (failure) throw failure.reason;
    health.digest = digest;
    return true;
  }

  private async scanBatch(store: Store, batch: ListedSession[], resumable: Set<string>): Promise<void> {
    const { writer, pool, events } = this.parts;
    const results = await this.slots(() =>
      pool.tasks('indexing').scanSessions(
        store,
        batch.map(({ id, entryJson }) => ({
          id,
          entryJson,
          previous: resumable.has(id) ? writer.lastScan(id) : undefined,
        })),
      ),
    );
    await this.oneWriteAtATime(async () => {
      // Before each write, waiting requests are answered and the next batch reaches its worker.
      await nextTurn();
      writer.writeScans(
        store,
        batch.flatMap((listed, position) => (results[position] ? [{ listed, result: results[position] }] : [])),
      );
    });
    this.scanned.done += batch.length;
    events.emit({ topic: 'history', sessionIds: batch.map((session) => session.id) });
    events.emit({ topic: 'status' });
  }
}
