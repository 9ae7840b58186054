import type { Events } from '../events.ts';
import { FolderWatcher } from './folder-watcher.ts';
import type { Indexer } from './indexer.ts';

/** An agent writes a turn as a burst of appends; waiting a moment makes one pass of them. */
const HINT_DELAY_MS = 150;
const MIN_PERIOD_MS = 1500;
export const MAX_PERIOD_MS = 120_000;
/**
 * The pause after a periodic pass is this many times what the pass took. That holds an idle server under 1% of a core,
 * although a pass, with its garbage collection, costs twice as much processor time as it takes.
 */
const REST_FACTOR = 400;

/** Keeps the index up with the disk: quickly on a watcher's hint, and surely by a periodic pass. */
export class RefreshSchedule {
  private readonly watcher = new FolderWatcher((storeId) => this.hint(storeId));
  private readonly hinted = new Set<string>();
  private watched: string[] = [];
  private hintTimer: NodeJS.Timeout | undefined;
  private periodTimer: NodeJS.Timeout | undefined;
  private stopped = false;

  constructor(
    private readonly indexer: Indexer,
    private readonly events: Events,
  ) {}

  start(): void {
    this.indexer.afterPass(() => this.watchListedFolders());
    this.schedulePass(MIN_PERIOD_MS);
  }

  stop(): void {
    this.stopped = true;
    clearTimeout(this.hintTimer);
    clearTimeout(this.periodTimer);
    this.watcher.close();
  }

  private watchListedFolders(): void {
    if (this.stopped) return;
    const { health } = this.indexer;
    for (const storeId of new Set([...this.watched, ...health.keys()])) {
      const hasNewWatch = this.watcher.set(storeId, health.get(storeId)?.watch ?? []);
      // Look again for what came between the listing and the watch. At start-up the first periodic pass does that.
      if (hasNewWatch && this.watched.length > 0) this.hint(storeId);
    }
    this.watched = [...health.keys()];
  }

  private hint(storeId: string): void {
    this.hinted.add(storeId);
    if (this.hintTimer || this.stopped) return;
    this.hintTimer = setTimeout(async () => {
      const storeIds = [...this.hinted];
      this.hinted.clear();
      await this.refresh(storeIds);
      this.hintTimer = undefined;
      for (const again of this.hinted) this.hint(again);
    }, HINT_DELAY_MS);
  }

  private schedulePass(afterMs: number): void {
    if (this.stopped) return;
    this.periodTimer = setTimeout(async () => {
      const began = performance.now();
      const measured = !this.indexer.indexing;
      if (measured) await this.refresh();
      this.schedulePass(Math.min(MAX_PERIOD_MS, Math.max(MIN_PERIOD_MS, (performance.now() - began) * REST_FACTOR)));
    }, afterMs);
  }

  private refresh(storeIds?: string[]): Promise<void> {
    return this.indexer.refresh(storeIds).catch((error) => this.events.reportFailure(error));
  }
}
