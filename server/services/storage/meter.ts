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

/** Measures the agents' folders and our own, in workers, and holds the last result. */
export class Meter {
  last: Measurement | undefined;
  /** How long the last walk of the disk took. */
  costMs = 0;
  private readonly oneAtATime = pLimit(1);

  constructor(
    private readonly core: Core,
    private readonly operations: Operations,
    private readonly onMeasured: (measurement: Measurement) => void,
  ) {}

  /** `changed` walks only the folders whose sessions are no longer as they were listed. */
  measure(scope: 'all' | 'changed'): Promise<Measurement> {
    return this.oneAtATime(async () => {
      const began = performance.now();
      const previous = scope === 'changed' ? this.last : undefined;
      const agents: MeasuredAgent[] = [];
      const counted = () => agents.flatMap((agent) => agent.outsideLinks);
      const folders = this.agentFolders();
      const skipped = [this.core.dataDir, ...folders.keys()];
      for (const [root, stores] of folders) {
        const stamp = stores.map((store) => this.core.indexer.health.get(storeIdOf(store))?.digest).join();
        const known = previous?.agents.find((agent) => agent.summary.root === root && agent.stamp === stamp);
        agents.push(known ?? { ...(await this.measureAgent(root, stores, skipped, counted())), stamp });
      }
      if (previous?.agents.length === agents.length && agents.every((agent) => previous.agents.includes(agent))) {
        return previous;
      }
      const own = async (root: string) =>
        totalOf(await this.core.pool.tasks('storage').measureFolder({ root, stores: [], skipped, counted: counted() }));
      this.last = {
        atMs: this.core.now(),
        agents,
        vaultBytes: previous?.vaultBytes ?? (await own(this.core.vaultDir)),
        trashBytes: previous?.trashBytes ?? (await own(join(this.core.dataDir, 'trash'))),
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

  private async measureAgent(root: string, stores: Store[], skipped: string[], counted: string[]) {
    const [usage, reclaims] = await Promise.all([
      this.core.pool.tasks('storage').measureFolder({ root, stores, skipped, counted }),
      this.reclaimsOf(stores),
    ]);
    const sources = stores.map(({ source }) => source);
    const summary: AgentUsage = {
      id: storeIdOf({ source: '', root }),
      name: adapterFor(sources[0] ?? '').info.agent,
      root,
      sources,
      totalBytes: totalOf(usage),
      categories: categoriesOf(usage),
      unreadableCount: usage.unreadableCount,
    };
    return { ...usage, summary, reclaims };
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
