import { join } from 'node:path';
import { causeOf } from '../../domain/system-error.ts';
import type { DiskChange, OwnFolders } from '../../files/disk-change.ts';
import { spendReserveIfFull } from '../../files/reserve.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { Core } from '../core.ts';
import { type Batch, type Heading, Journal } from './journal.ts';

const CHANGES_PER_TASK = 50;

/** Carries out journalled changes in a worker, and takes them back. Every kind of operation goes through it. */
export class Runner {
  readonly journal: Journal;
  readonly folders: OwnFolders;

  constructor(readonly core: Core) {
    this.journal = new Journal(core.state, core.now);
    this.folders = { vaultDir: core.vaultDir, trashDir: join(core.dataDir, 'trash') };
  }

  get tasks() {
    return this.core.pool.tasks('operations');
  }

  /** Holds the agents' own locks, where they have one. */
  async locked<Value>(storeIds: string[], work: () => Promise<Value>): Promise<Value> {
    const [storeId, ...others] = storeIds;
    if (storeId === undefined) return work();
    const store = this.core.roots.all().get(storeId);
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
      if (id) this.core.events.emit({ topic: 'progress', planId: id, progress: { done, total } });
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
    const store = this.core.roots.all().get(storeId);
    return store ? this.tasks.keepingLaterWrites(store, changes, this.core.now(), this.folders.vaultDir) : changes;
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

  async rollBack(operationId: string, cause: string): Promise<void> {
    await spendReserveIfFull(this.core.dataDir);
    if (this.journal.row(operationId).final) {
      this.journal.fail(operationId, 'incomplete', `${cause} What was deleted until then is gone.`);
      return;
    }
    const failures = await this.revert(operationId);
    const state = failures.length > 0 ? 'incomplete' : 'rolled-back';
    this.journal.fail(operationId, state, [cause, ...failures.slice(0, 5)].join(' '));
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
      if (operationId) await this.rollBack(operationId, causeOf(error)).catch(this.core.events.reportFailure);
      throw error;
    }
  }
}
