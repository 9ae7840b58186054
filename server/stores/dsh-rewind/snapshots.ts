import { unknown } from '../dsh/sides.ts';
import type { Store } from '../store.ts';
import { copyFolder, openCopy } from './copies.ts';
import { isLoss, type Loss, type Snapshot, type SnapshotRef } from './provider.ts';
import type { RewindRecord } from './records.ts';
import { Stashes } from './stashes.ts';

/** Opens snapshots of either provider, with one git process for each workspace. Close it when done. */
export class Snapshots {
  readonly #repositories = new Map<string, Promise<Stashes | Loss>>();

  constructor(private readonly store: Store) {}

  refOf(record: RewindRecord): SnapshotRef {
    const { provider, cwd, config } = record;
    if (provider === 'git') return { provider, cwd, id: record.tree ?? record.ref };
    return { provider, cwd, folder: copyFolder(this.store, record), excludes: config?.excludeGlobs };
  }

  async open(ref: SnapshotRef): Promise<Snapshot> {
    if (ref.provider === 'copy') return openCopy(ref);
    const stashes = await this.#stashes(ref.cwd);
    if (!isLoss(stashes)) return stashes.snapshot(ref.id);
    return { differences: async () => stashes, side: async () => unknown(stashes.reason) };
  }

  /** The commit that was checked out when a record was taken. */
  async headOf({ provider, cwd, ref }: RewindRecord): Promise<SnapshotRef | undefined> {
    if (provider !== 'git') return undefined;
    const stashes = await this.#stashes(cwd);
    const id = isLoss(stashes) ? undefined : await stashes.headOf(ref);
    return id === undefined ? undefined : { provider, cwd, id };
  }

  async close(): Promise<void> {
    for (const stashes of await Promise.all(this.#repositories.values())) if (!isLoss(stashes)) await stashes.close();
  }

  #stashes(cwd: string): Promise<Stashes | Loss> {
    const stashes = this.#repositories.get(cwd) ?? Stashes.open(this.store, cwd);
    this.#repositories.set(cwd, stashes);
    return stashes;
  }
}
