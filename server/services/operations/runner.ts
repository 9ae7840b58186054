import { causeOf } from '../../domain/system-error.ts';
import type { DiskChange, OwnFolders } from '../../files/disk-change.ts';
import { spendReserveIfFull } from '../../files/reserve.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { Events } from '../events.ts';
import type { StoreRoots } from '../indexing/store-roots.ts';
import type { Log } from '../log.ts';
import type { Batch, Heading, Journal } from './journal.ts';

const CHANGES_PER_TASK = 50;

export const INTERRUPTED = 'Rewindow was stopped before it had finished.';

export interface RunnerParts {
  journal: Journal;
  folders: OwnFolders;
  dataDir: string;
  roots: StoreRoots;
  pool: WorkerPool;
  events: Events;
  log: Log;
  now(): number;
}

/** Carries out journalled changes in a worker, and takes them back. Every kind of operation goes through it. */
export class Runner {
  readonly journal: Journal;
  readonly folders: OwnFolders;

  constructor(private readonly parts: RunnerParts) {
    this.journal = parts.journal;
    this.folders = parts.folders;
  }

  get tasks() {
    return this.parts.pool.tasks('operations');
  }

  makeRoom(): Promise<void> {
    return spendReserveIfFull(this.parts.dataDir);
  }

  /** Holds the agents' own locks, where they have one. */
  async locked<Value>(storeIds: string[], work: () => Promise<Value>): Promise<Value> {
    const [storeId, ...others] = storeIds;
    if (storeId === undefined) return work();
    const store = this.parts.roots.all().get(storeId);
    const release = store && (await adapterFor(store.source).lock?.take(store));
    try {
      return await this.locked(others, work);
    } finally {
      await release?.();
    }
  }

  /** Returns the function to call with the number of further changes that are made. */
  progress({ planId, undoes }: Heading, total: number): (count: number) => void {
    const id = planId ?? undoes;
    let done = 0;
    return (count) => {
      done = Math.min(total, done + count);
      if (id) this.parts.events.emit({ topic: 'progress', planId: id, progress: { done, total } });
    };
  }

  /** The caller holds the batch's locks. */
  async perform(operationId: string, batch: Batch, advance: (count: number) => void): Promise<void> {
    if (batch.changes.length > 0) this.journal.append(operationId, batch);
    for (let start = 0; start < batch.changes.length; start += CHANGES_PER_TASK) {
      const changes = batch.changes.slice(start, start + CHANGES_PER_TASK);
      await this.tasks.performChanges(changes, this.folders);
      advance(changes.length);
    }
  }

  /** A batch's changes, as they would have to be reverted now. */
  async toRevert({ storeIds: [storeId = ''], changes }: Batch): Promise<DiskChange[]> {
    const store = this.parts.roots.all().get(storeId);
    return store ? this.tasks.keepingLaterWrites(store, changes, this.parts.now(), this.folders.vault) : changes;
  }

  /** Takes back all that an operation did on disk, and clears its part of the trash. Returns what had to stay. */
  async revert(operationId: string, advance?: (count: number) => void): Promise<string[]> {
    const failures: string[] = [];
    for (const batch of this.journal.batches(operationId).reverse()) {
      await this.locked(batch.storeIds, async () => {
        failures.push(...(await this.tasks.revertChanges(await this.toRevert(batch), this.folders)));
      });
      advance?.(batch.changes.length);
    }
    if (failures.length === 0) await this.tasks.purgeFromTrash(this.folders.trashDir, [operationId]);
    return failures;
  }

  /** `recovered` keeps what making the changes again would need. */
  async rollBack(operationId: string, cause: string, { recovered = false } = {}): Promise<void> {
    await this.makeRoom();
    if (this.journal.row(operationId).final) {
      this.journal.fail(operationId, 'incomplete', `${cause} What was deleted until then is gone.`);
      return;
    }
    const failures = await this.revert(operationId);
    const state = failures.length > 0 ? 'incomplete' : 'rolled-back';
    this.journal.fail(operationId, state, [cause, ...failures.slice(0, 5)].join(' '), recovered);
  }

  /** If `work` fails, rolls back the operation that it began. Should that fail too, the next start does it. */
  async allOrNothing(work: (began: (operationId: string) => string) => Promise<string>): Promise<string> {
    let operationId: string | undefined;
    try {
      return await work((id) => {
        operationId = id;
        return id;
      });
    } catch (error) {
      if (operationId)
        await this.rollBack(operationId, causeOf(error)).catch((failure) =>
          this.parts.log.failure('rolling back', failure),
        );
      throw error;
    }
  }
}
