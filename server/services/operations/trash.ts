import { join } from 'node:path';
import {
  type Held,
  type HeldList,
  type Operation,
  type Step,
  TrashSettings,
  type Trash as TrashView,
} from '../../../shared/api/plans.ts';
import { DAY_MS } from '../../../shared/expiry.ts';
import type { OperationRow } from '../../db/state-schema.ts';
import { isOutOfSpace } from '../../domain/system-error.ts';
import { protectedDirOf } from '../../protection/layout.ts';
import type { Custody } from '../../vault/custody.ts';
import { bytesOf, unheld } from '../../vault/holds.ts';
import type { Needs, Vault } from '../../vault/vault.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { Setting, Settings } from '../settings.ts';
import type { Applied, Prepared } from './draft.ts';
import type { Heading } from './journal.ts';
import type { Runner } from './runner.ts';

const UNUSED_COPIES = { en: 'Copies in the vault that nothing needs any more', zh: '保管库中不再需要的副本' };

const UNUSED_SNAPSHOTS = { en: 'File versions that no snapshot needs any more', zh: '不再被任何快照需要的文件版本' };

const SETTINGS: Setting<TrashSettings> = { key: 'trash', schema: TrashSettings, fallback: { emptyAfterDays: null } };

interface TrashParts {
  vault: Vault;
  custody: Custody;
  settings: Settings;
  pool: WorkerPool;
  dataDir: string;
  now(): number;
}

/** What can still be reversed only because its data is held back: cleanups, unpinnings, and what the user has released. */
export class Trash {
  constructor(
    private readonly runner: Runner,
    private readonly parts: TrashParts,
  ) {}

  async view(): Promise<TrashView> {
    const { tasks, folders, journal } = this.runner;
    const sizes = await tasks.measureTrash(folders.trashDir);
    const waiting = journal.inTrash();
    return {
      ...this.parts.settings.get(SETTINGS),
      items: waiting.flatMap((operation) =>
        sizes.has(operation.id) ? { ...operation, trashBytes: sizes.get(operation.id) ?? 0 } : [],
      ),
      nextCursor: null,
      totalBytes: [...sizes.values()].reduce((sum, size) => sum + size, 0),
      unusedVaultBytes: await this.unusedVaultBytes(waiting.map(({ id }) => id)),
    };
  }

  saveSettings(settings: TrashSettings): TrashSettings {
    this.parts.settings.set(SETTINGS, settings);
    return settings;
  }

  /** What restores and other edits keep in the vault, each with the operations that have reversed it. */
  async held(): Promise<HeldList> {
    const sizes = new Map((await this.parts.vault.objects()).map(({ contentId, sizeBytes }) => [contentId, sizeBytes]));
    const holds = this.parts.vault.holds(this.runner.journal.needs());
    for (const { by, contentIds } of holds) if (by === 'pin') for (const id of contentIds) sizes.delete(id);
    const sizeOf = (contentIds: string[]) =>
      [...new Set(contentIds)].reduce((sum, id) => sum + (sizes.get(id) ?? 0), 0);
    const byOperation = new Map<string, string[][]>();
    for (const { id, contentIds } of holds) byOperation.set(id, [...(byOperation.get(id) ?? []), contentIds]);
    const chains = this.chains().map((chain) => ({
      chain,
      contentIds: chain.flatMap(({ id }) => byOperation.get(id)?.flat() ?? []),
    }));
    const items = chains.flatMap(({ chain, contentIds }): Held | [] => {
      const released = chain.every(({ releasedAtMs }) => releasedAtMs !== null);
      return chain[0] && contentIds.length > 0 ? { ...chain[0], released, heldBytes: sizeOf(contentIds) } : [];
    });
    return {
      items: items.reverse(),
      nextCursor: null,
      totalBytes: sizeOf(chains.flatMap(({ contentIds }) => contentIds)),
    };
  }

  /** Moves what they hold to the trash, or back out of it. Without ids, that of all. */
  release(released: boolean, operationIds?: string[]): void {
    const chosen = this.chains().filter((chain) => !operationIds || chain.some(({ id }) => operationIds.includes(id)));
    this.runner.journal.setReleased(
      chosen.flat().map(({ id }) => id),
      released ? this.parts.now() : null,
    );
  }

  /** Those that have waited for as long as the user has chosen. */
  overdueIds(): string[] {
    const days = this.parts.settings.get(SETTINGS).emptyAfterDays;
    if (days === null) return [];
    const isDue = ({ state, startedAtMs, releasedAtMs }: Operation) =>
      state === 'done' && this.parts.now() - (releasedAtMs ?? startedAtMs) >= days * DAY_MS;
    return this.runner.journal.inTrash().flatMap((operation) => (isDue(operation) ? operation.id : []));
  }

  /** What goes is fixed here, so that a cleanup made since the preview can still be reversed. */
  async prepare(only?: string[]): Promise<Prepared> {
    const { tasks, folders, journal } = this.runner;
    const sizes = await tasks.measureTrash(folders.trashDir);
    const waiting = new Map(journal.inTrash().map((operation) => [operation.id, operation]));
    const underWay = new Set(journal.inState('running').map(({ id }) => id));
    const operationIds = [...new Set([...waiting.keys(), ...sizes.keys()])].filter(
      (id) => !underWay.has(id) && (!only || only.includes(id)),
    );
    const steps = operationIds.flatMap((id): Step | [] => {
      const title = waiting.get(id)?.subject.title;
      return sizes.has(id) ? { type: 'purge', path: join(folders.trashDir, id), title, sizeBytes: sizes.get(id) } : [];
    });
    const sizeBytes = await this.unusedVaultBytes(operationIds);
    if (sizeBytes > 0) steps.push({ type: 'purge', path: this.parts.vault.place.dir, note: UNUSED_COPIES, sizeBytes });
    const [{ pool, dataDir }, staying] = [this.parts, [...sizes.keys()].filter((id) => !operationIds.includes(id))];
    const path = protectedDirOf(dataDir);
    const unusedBytes = await pool.tasks('protection').unheldBytes(path, this.foldersOf(staying));
    if (unusedBytes > 0) steps.push({ type: 'purge', path, note: UNUSED_SNAPSHOTS, sizeBytes: unusedBytes });
    return { steps, skipped: [], final: true, run: (heading) => this.empty(heading, operationIds, steps) };
  }

  async finish({ id, request }: Pick<OperationRow, 'id' | 'request'>): Promise<void> {
    const { journal, tasks, folders } = this.runner;
    const operationIds = (request?.kind === 'empty-trash' && request.operationIds) || [];
    const waiting = new Set(journal.inTrash().map((operation) => operation.id));
    await tasks.purgeFromTrash(folders.trashDir, operationIds);
    journal.makeFinal(operationIds.filter((each) => waiting.has(each)));
    if (this.parts.custody.isOurs) await this.parts.vault.collect(journal.needs());
    await this.collectSnapshots();
    journal.finish(id);
  }

  async collectSnapshots(): Promise<void> {
    const staying = [...(await this.runner.tasks.measureTrash(this.runner.folders.trashDir)).keys()];
    await this.parts.pool.tasks('protection').collect(protectedDirOf(this.parts.dataDir), this.foldersOf(staying));
  }

  private foldersOf(operationIds: string[]): string[] {
    return operationIds.map((id) => join(this.runner.folders.trashDir, id));
  }

  private async empty(heading: Heading, operationIds: string[], steps: Step[]): Promise<Applied> {
    const { journal, tasks, folders } = this.runner;
    const request = { kind: 'empty-trash', operationIds } as const;
    const begin = () => journal.begin({ ...heading, request, final: true }, 'empty-trash', { steps });
    await this.runner.makeRoom();
    const operationId = await this.runner.allOrNothing(async (began) => {
      let id: string;
      try {
        id = began(begin());
      } catch (error) {
        if (!isOutOfSpace(error)) throw error;
        // This is how the user makes room, so it cannot wait for room to be logged in.
        await tasks.purgeFromTrash(folders.trashDir, operationIds);
        id = began(begin());
      }
      await this.finish({ id, request });
      return id;
    });
    return { operationId };
  }

  /** Each an operation and those that reversed it in turn, oldest first. What is in the trash anyway is left out. */
  private chains(): Operation[][] {
    const { journal } = this.runner;
    const waiting = new Set(journal.inTrash().flatMap(({ id, releasedAtMs }) => (releasedAtMs === null ? id : [])));
    const chainOf = new Map<string | null, Operation[]>();
    for (const operation of journal.holding()) {
      if (waiting.has(operation.id) || operation.kind === 'pin' || operation.kind === 'unpin') continue;
      const chain = chainOf.get(operation.undoes) ?? [];
      chain.push(operation);
      chainOf.set(operation.id, chain);
    }
    return [...new Set(chainOf.values())];
  }

  private async unusedVaultBytes(goingIds: string[]): Promise<number> {
    if (!this.parts.custody.isOurs) return 0;
    const going = new Set(goingIds);
    const staying = this.runner.journal.needs().filter(({ id }: Needs) => !going.has(id));
    return bytesOf(unheld(await this.parts.vault.objects(), this.parts.vault.holds(staying)));
  }
}
