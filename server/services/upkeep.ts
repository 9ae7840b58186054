import type { IdleResolver } from './history/idle-resolver.ts';
import { FolderWatcher } from './indexing/folder-watcher.ts';
import type { Indexer } from './indexing/indexer.ts';
import { Job } from './job.ts';
import type { Log } from './log.ts';
import type { Operations } from './operations/operations.ts';
import type { Pins } from './pins/pins.ts';
import type { Protection } from './protection/protection.ts';
import type { Meter } from './storage/meter.ts';
import type { Retention } from './storage/retention.ts';

/** An agent writes a turn as a burst of appends; waiting a moment makes one pass of them. */
const HINTS = { settleMs: 150 };
/** An idle server stays under 1% of a core, although a pass costs twice as much processor time as it takes. */
export const PASSES = { settleMs: 1500, restFactor: 400, maxRestMs: 120_000 };
/** Long enough for a burst of turns, or of changes to a rule, to end. */
const RULES = { settleMs: 2000 };
/** A busy agent costs under 1% of a core in measuring. */
const MEASURING = { ...RULES, restFactor: 150, maxRestMs: 300_000 };
/** Logs grow, and sessions and trash age, without any listing changing. */
const ROUNDS = { settleMs: 3_600_000 };

interface UpkeepParts {
  indexer: Indexer;
  idleResolver: IdleResolver;
  operations: Operations;
  pins: Pins;
  protection: Protection;
  meter: Meter;
  retention: Retention;
  log: Log;
}

/** All that a running server does by itself. It calls the services, and none of them calls it. */
export class Upkeep {
  private readonly watcher = new FolderWatcher((storeId) => this.hint(storeId));
  private readonly hinted = new Set<string>();
  private readonly jobs: Record<
    'hints' | 'passes' | 'pinning' | 'measuring' | 'cleaning' | 'rounds' | 'resolving',
    Job
  >;
  private watched: string[] = [];
  private seenChanges = 0;

  constructor(private readonly parts: UpkeepParts) {
    const { indexer, idleResolver, operations, pins, protection, meter, retention, log } = parts;
    this.jobs = {
      // The index keeps up with the disk quickly on a watcher's hint, and surely by a periodic pass.
      hints: new Job('scanning', log, HINTS, () => {
        const storeIds = [...this.hinted];
        this.hinted.clear();
        return this.refresh(storeIds);
      }),
      passes: new Job('scanning', log, PASSES, async () => {
        this.jobs.passes.soon();
        if (!indexer.indexing) await this.refresh();
      }),
      resolving: idleResolver.job,
      pinning: new Job('pinning', log, RULES, async () => {
        if (await protection.catchUp()) this.afterPass();
        await pins.followRules();
      }),
      measuring: new Job('measuring', log, MEASURING, () => meter.measure('changed')),
      cleaning: new Job('cleaning', log, RULES, async () => {
        if (retention.isAutomatic()) await operations.runAutomatically({ kind: 'retention', sparePutBack: true });
        const operationIds = operations.trash.overdueIds();
        if (operationIds.length > 0) await operations.runAutomatically({ kind: 'empty-trash', operationIds });
      }),
      rounds: new Job('measuring', log, ROUNDS, async () => {
        this.jobs.rounds.soon();
        this.jobs.cleaning.soon();
        await meter.measure('all');
      }),
    };
  }

  /** Call it once the first pass has ended. */
  start(): void {
    for (const name of ['passes', 'rounds', 'cleaning'] as const) this.jobs[name].soon();
    this.afterPass();
  }

  afterPass(): void {
    const { indexer, idleResolver } = this.parts;
    if (this.jobs.passes.stopped) return;
    for (const storeId of new Set([...this.watched, ...indexer.health.keys()])) {
      const hasNewWatch = this.watcher.set(storeId, indexer.health.get(storeId)?.watch ?? []);
      // Look again for what came between the listing and the watch. At start-up the first periodic pass does that.
      if (hasNewWatch && this.watched.length > 0) this.hint(storeId);
    }
    this.watched = [...indexer.health.keys()];
    if (indexer.changeCount === this.seenChanges) return;
    this.seenChanges = indexer.changeCount;
    idleResolver.lookAgain();
    this.jobs.pinning.soon();
    this.jobs.measuring.soon();
  }

  rulesChanged(): void {
    this.jobs.pinning.soon();
    this.jobs.cleaning.soon();
  }

  stop(): void {
    for (const job of Object.values(this.jobs)) job.stop();
    this.watcher.close();
  }

  private hint(storeId: string): void {
    this.hinted.add(storeId);
    this.jobs.hints.soon();
  }

  private async refresh(storeIds?: string[]): Promise<void> {
    await this.parts.indexer.refresh(storeIds);
    this.afterPass();
  }
}
