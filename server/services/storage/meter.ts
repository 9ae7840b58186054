import { join } from 'node:path';
import pLimit from 'p-limit';
import type { AgentUsage, CategoryBytes } from '../../../shared/api/storage.ts';
import { storeIdOf } from '../../domain/ids.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { Store } from '../../stores/store.ts';
import type { FolderUsage } from '../../workers/measuring/folder-usage.ts';
import type { Core } from '../core.ts';
import type { Operations } from '../operations/operations.ts';
import { previewReclaim, type Reclaim } from './reclaim.ts';

export interface MeasuredAgent extends FolderUsage {
  summary: AgentUsage;
  reclaims: Reclaim[];
  /** Its stores' listings at the time. */
  stamp: string;
}

export interface Measurement {
  atMs: number;
  agents: MeasuredAgent[];
  vaultBytes: number;
  trashBytes: number;
}

function categoriesOf({ holdings }: FolderUsage): CategoryBytes {
  const categories = { checkpoints: 0, transcripts: 0, logs: 0, temporary: 0, other: 0 };
  for (const { category, sizeBytes } of holdings) categories[category] += sizeBytes;
  return categories;
}

export const sumOf = <Item>(items: Iterable<Item>, bytesOf: (item: Item) => number): number =>
  [...items].reduce((sum, item) => sum + bytesOf(item), 0);

const totalOf = ({ holdings }: FolderUsage): number => sumOf(holdings, (holding) => holding.sizeBytes);

function summaryOf(root: string, stores: Store[], usage: FolderUsage): AgentUsage {
  const sources = stores.map(({ source }) => source);
  return {
    id: storeIdOf({ source: '', root }),
    name: adapterFor(sources[0] ?? '').info.agent,
    root,
    sources,
    totalBytes: totalOf(usage),
    categories: categoriesOf(usage),
    unreadableCount: usage.unreadableCount,
  };
}

/** Measures the agents' folders and our own, in workers, and holds the last result. */
export class Meter {
  last: Measurement | undefined;
  /** How long the last measurement worked, without its waits. */
  costMs = 0;
  private readonly oneAtATime = pLimit(1);
  private readonly oneCleanupAtATime = pLimit(1);
  /** An operation can fill the vault, and a pin changes what may be cleaned, without any listing changing. */
  private operated = false;
  private catchingUp: Promise<unknown> | undefined;

  constructor(
    private readonly core: Core,
    private readonly operations: Operations,
    private readonly onMeasured: (measurement: Measurement) => void,
  ) {
    core.events.subscribe(({ topic }) => {
      if (topic === 'operations') this.operated = true;
    });
  }

  /** Resolves at once, unless an operation has just ended or the first pass failed, as it can on a full disk. */
  async caughtUp(): Promise<void> {
    if ((this.operated || !this.last) && !this.core.indexer.indexing) {
      this.catchingUp = this.measure('changed').finally(() => {
        this.catchingUp = undefined;
      });
    }
    await this.catchingUp;
  }

  /**
   * `changed` walks only the folders whose sessions are no longer as they were listed.
   * Walking needs no index, so it does not wait for `indexed`.
   */
  measure(scope: 'all' | 'changed', indexed?: Promise<unknown>): Promise<Measurement> {
    return this.oneAtATime(async () => {
      const previous = scope === 'changed' ? this.last : undefined;
      const standing = this.operated ? undefined : previous;
      this.operated = false;
      const folders = this.agentFolders().map(({ root, stores }) => {
        const stamp = this.stampOf(stores);
        const known = previous?.agents.find((agent) => agent.summary.root === root && agent.stamp === stamp);
        return { root, stores, known };
      });
      if (standing?.agents.length === folders.length && folders.every(({ known }) => known)) return standing;

      this.costMs = 0;
      const walk = this.walker(folders.map(({ root }) => root));
      const agents = await Promise.all(
        folders.map(async ({ root, stores, known }): Promise<MeasuredAgent> => {
          const [usage, planned] = await Promise.all([
            walk(root, stores, known),
            (standing && known) || Promise.resolve(indexed).then(() => this.plan(stores)),
          ]);
          return {
            ...usage,
            summary: summaryOf(root, stores, usage),
            reclaims: planned.reclaims,
            stamp: planned.stamp,
          };
        }),
      );
      const vaultBytes = standing?.vaultBytes ?? totalOf(await walk(this.core.vaultDir));
      const trashBytes = standing?.trashBytes ?? totalOf(await walk(join(this.core.dataDir, 'trash')));
      this.last = { atMs: this.core.now(), agents, vaultBytes, trashBytes };
      this.onMeasured(this.last);
      return this.last;
    });
  }

  /** Walks one folder after the other, so that a file with links in several counts for the first. */
  private walker(agentRoots: string[]) {
    const { pool, indexer, dataDir } = this.core;
    const inOrder = pLimit(1);
    let counted: string[] = [];
    return (root: string, stores: Store[] = [], known?: FolderUsage): Promise<FolderUsage> =>
      inOrder(async () => {
        const request = { root, stores, skipped: [dataDir, ...agentRoots], counted };
        const usage = known ?? (await indexer.slots(() => this.costed(pool.tasks('storage').measureFolder(request))));
        if (stores.length > 0) counted = counted.concat(usage.outsideLinks);
        return usage;
      });
  }

  private agentFolders(): { root: string; stores: Store[] }[] {
    const folders = new Map<string, Store[]>();
    for (const [storeId, store] of this.core.roots.all()) {
      if (this.core.indexer.health.get(storeId)?.found) {
        folders.set(store.root, [...(folders.get(store.root) ?? []), store]);
      }
    }
    return Array.from(folders, ([root, stores]) => ({ root, stores }));
  }

  private costed<Result>(work: Promise<Result>): Promise<Result> {
    const began = performance.now();
    return work.finally(() => {
      this.costMs += performance.now() - began;
    });
  }

  private stampOf(stores: Store[]): string {
    return stores.map((store) => this.core.indexer.health.get(storeIdOf(store))?.digest).join();
  }

  private async plan(stores: Store[]): Promise<Pick<MeasuredAgent, 'reclaims' | 'stamp'>> {
    const stamp = this.stampOf(stores);
    const reclaims: Reclaim[] = [];
    for (const store of stores) {
      const place = { storeId: storeIdOf(store), source: store.source };
      // Sizes are still worth having from a store whose cleanup cannot be planned.
      await this.oneCleanupAtATime(() => this.costed(previewReclaim(this.core, this.operations, place))).then(
        (reclaim) => reclaims.push(reclaim),
        (error) => this.core.events.reportFailure(error),
      );
    }
    return { reclaims, stamp };
  }
}
