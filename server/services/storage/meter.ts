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
  /** How long the last walk of the disk took. */
  costMs = 0;
  private readonly oneAtATime = pLimit(1);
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

  /** `changed` walks only the folders whose sessions are no longer as they were listed. */
  measure(scope: 'all' | 'changed'): Promise<Measurement> {
    return this.oneAtATime(async () => {
      const began = performance.now();
      const previous = scope === 'changed' ? this.last : undefined;
      const standing = this.operated ? undefined : previous;
      this.operated = false;
      const folders = this.agentFolders();
      const agents: MeasuredAgent[] = [];
      const walk = (root: string, stores: Store[] = []) =>
        this.core.pool.tasks('storage').measureFolder({
          root,
          stores,
          skipped: [this.core.dataDir, ...folders.keys()],
          counted: agents.flatMap((agent) => agent.outsideLinks),
        });
      for (const [root, stores] of folders) {
        const stamp = stores.map((store) => this.core.indexer.health.get(storeIdOf(store))?.digest).join();
        const known = previous?.agents.find((agent) => agent.summary.root === root && agent.stamp === stamp);
        if (known && standing) agents.push(known);
        else {
          const [usage, reclaims] = await Promise.all([known ?? walk(root, stores), this.reclaimsOf(stores)]);
          agents.push({ ...usage, summary: summaryOf(root, stores, usage), reclaims, stamp });
        }
      }
      if (standing?.agents.length === agents.length && agents.every((agent) => standing.agents.includes(agent))) {
        return standing;
      }
      this.last = {
        atMs: this.core.now(),
        agents,
        vaultBytes: standing?.vaultBytes ?? totalOf(await walk(this.core.vaultDir)),
        trashBytes: standing?.trashBytes ?? totalOf(await walk(join(this.core.dataDir, 'trash'))),
      };
      this.costMs = performance.now() - began;
      this.onMeasured(this.last);
      return this.last;
    });
  }

  private agentFolders(): Map<string, Store[]> {
    const folders = new Map<string, Store[]>();
    for (const [storeId, store] of this.core.roots.all()) {
      if (this.core.indexer.health.get(storeId)?.found) {
        folders.set(store.root, [...(folders.get(store.root) ?? []), store]);
      }
    }
    return folders;
  }

  private async reclaimsOf(stores: Store[]): Promise<Reclaim[]> {
    const reclaims: Reclaim[] = [];
    for (const store of stores) {
      const place = { storeId: storeIdOf(store), source: store.source };
      // Sizes are still worth having from a store whose cleanup cannot be planned.
      await previewReclaim(this.core, this.operations, place).then(
        (reclaim) => reclaims.push(reclaim),
        (error) => this.core.events.reportFailure(error),
      );
    }
    return reclaims;
  }
}
