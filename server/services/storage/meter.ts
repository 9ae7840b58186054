import { existsSync } from 'node:fs';
import pLimit from 'p-limit';
import type { AgentUsage, CategoryBytes } from '../../../shared/api/storage.ts';
import { storeIdOf } from '../../domain/ids.ts';
import type { OwnFolders } from '../../files/disk-change.ts';
import { protectedDirOf, workspacesFolder } from '../../protection/layout.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { Store } from '../../stores/store.ts';
import type { FolderUsage } from '../../workers/measuring/folder-usage.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { Events } from '../events.ts';
import type { Log } from '../log.ts';
import type { Journal } from '../operations/journal.ts';
import type { RemovalPreviews } from '../operations/removal-preview.ts';
import type { Growth } from './growth.ts';
import { previewReclaim, type Reclaim } from './reclaim.ts';
import type { SelectionParts } from './selection.ts';

export interface MeterParts extends SelectionParts {
  previews: RemovalPreviews;
  journal: Journal;
  growth: Growth;
  folders: OwnFolders;
  dataDir: string;
  pool: WorkerPool;
  events: Events;
  log: Log;
}

export interface MeasuredAgent extends FolderUsage {
  summary: AgentUsage;
  reclaims: Reclaim[];
  /** Its stores' listings at the time, and the last operation that moved data. */
  stamp: string;
}

export interface Measurement {
  atMs: number;
  agents: MeasuredAgent[];
  vaultBytes: number;
  trashBytes: number;
  /** An operation can fill the vault, and a pin changes what may be cleaned, without any listing changing. */
  operationId: string | undefined;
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
    name: sources[0] ? adapterFor(sources[0]).info.agent : 'Rewindow',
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
  private readonly oneAtATime = pLimit(1);

  constructor(private readonly parts: MeterParts) {}

  /** The last measurement, unless there is none or an operation has ended since. Undefined during the first indexing. */
  async current(): Promise<Measurement | undefined> {
    const { journal, indexer } = this.parts;
    const isGood = this.last && this.last.operationId === journal.latestId();
    return isGood || (!this.last && indexer.indexing) ? this.last : this.measure('changed');
  }

  /** `changed` walks only the folders whose sessions are no longer as they were listed. */
  measure(scope: 'all' | 'changed'): Promise<Measurement> {
    const { journal, indexer, growth, events, pool, folders: own, now } = this.parts;
    return this.oneAtATime(async () => {
      const [operationId, movedBy] = [journal.latestId(), journal.latestId({ moving: true })];
      const previous = scope === 'changed' ? this.last : undefined;
      const standing = previous?.operationId === operationId ? previous : undefined;
      const folders = this.agentFolders().map(({ root, stores }) => {
        const listed =
          stores.length > 0
            ? stores.map((store) => indexer.health.get(storeIdOf(store))?.digest)
            : [operationId, indexer.changeCount];
        const stamp = [movedBy, ...listed].join();
        return {
          root,
          stores,
          stamp,
          known: previous?.agents.find((agent) => agent.summary.root === root && agent.stamp === stamp),
        };
      });
      if (standing?.agents.length === folders.length && folders.every(({ known }) => known)) return standing;

      const walk = this.walker(folders.map(({ root }) => root));
      const agents: MeasuredAgent[] = [];
      for (const { root, stores, stamp, known } of folders) {
        const [usage, reclaims] = await Promise.all([
          walk(root, stores, known),
          (standing && known?.reclaims) || this.reclaimsOf(stores),
        ]);
        agents.push({ ...usage, summary: summaryOf(root, stores, usage), reclaims, stamp });
      }
      const vaultBytes = standing?.vaultBytes ?? totalOf(await walk(own.vault.dir));
      const trashBytes =
        standing?.trashBytes ??
        sumOf((await pool.tasks('operations').measureTrash(own.trashDir)).values(), (bytes) => bytes);
      this.last = { atMs: now(), agents, vaultBytes, trashBytes, operationId };
      growth.record(this.last);
      events.emit({ topic: 'storage' });
      return this.last;
    });
  }

  /** A file with links in several folders counts for the first that is walked. */
  private walker(agentRoots: string[]) {
    const { pool, indexer, dataDir } = this.parts;
    let counted: string[] = [];
    return async (root: string, stores: Store[] = [], known?: FolderUsage): Promise<FolderUsage> => {
      const isProtected = root === protectedDirOf(dataDir);
      const request = { root, stores, isProtected, skipped: [dataDir, ...agentRoots], counted };
      const usage = known ?? (await indexer.slots(() => pool.tasks('storage').measureFolder(request)));
      if (stores.length > 0) counted = counted.concat(usage.outsideLinks);
      return usage;
    };
  }

  private agentFolders(): { root: string; stores: Store[] }[] {
    const { roots, indexer, dataDir } = this.parts;
    const folders = new Map<string, Store[]>();
    for (const [storeId, store] of roots.all()) {
      if (indexer.health.get(storeId)?.found) folders.set(store.root, [...(folders.get(store.root) ?? []), store]);
    }
    // What the hooks record is measured and charted like an agent's folder.
    const protectedDir = protectedDirOf(dataDir);
    if (existsSync(workspacesFolder(protectedDir))) folders.set(protectedDir, []);
    return Array.from(folders, ([root, stores]) => ({ root, stores }));
  }

  private async reclaimsOf(stores: Store[]): Promise<Reclaim[]> {
    const reclaims: Reclaim[] = [];
    for (const store of stores) {
      // Sizes are still worth having from a store whose cleanup cannot be planned.
      await previewReclaim(this.parts, store).then(
        (reclaim) => reclaims.push(reclaim),
        (error) => this.parts.log.failure('previewing a cleanup', error),
      );
    }
    return reclaims;
  }
}
