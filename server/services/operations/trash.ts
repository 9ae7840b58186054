import { join } from 'node:path';
import { and, notInArray, type SQL, sql } from 'drizzle-orm';
import { type Operation, type Step, TrashSettings, type Trash as TrashView } from '../../../shared/api/plans.ts';
import { DAY_MS } from '../../../shared/expiry.ts';
import { journal, operations, pins, savedTurns } from '../../db/state-schema.ts';
import { isOutOfSpace } from '../../domain/system-error.ts';
import type { Setting } from '../settings.ts';
import type { Heading } from './journal.ts';
import type { Runner } from './runner.ts';

const UNUSED_COPIES = { en: 'Copies in the vault that nothing needs any more', zh: '保管库中不再需要的副本' };

export const TRASH_SETTINGS: Setting<TrashSettings> = {
  key: 'trash',
  schema: TrashSettings,
  fallback: { emptyAfterDays: null },
};

/** What emptying takes, fixed at the preview so that a cleanup made since keeps its undo. */
export interface Emptying {
  operationIds: string[];
  steps: Step[];
}

const listOf = (ids: string[]): SQL => sql`(select value from json_each(${JSON.stringify(ids)}))`;

/** What can still be undone only because its data is held back: cleanups, and the copies of unpinned checkpoints. */
export class Trash {
  constructor(private readonly runner: Runner) {}

  async view(): Promise<TrashView> {
    const { core, tasks, folders } = this.runner;
    const sizes = await tasks.measureTrash(folders.trashDir);
    const holders = this.holders();
    const items = holders.filter(({ id }) => sizes.has(id));
    return {
      ...core.settings.get(TRASH_SETTINGS),
      items: items.map((operation) => ({ ...operation, trashBytes: sizes.get(operation.id) ?? 0 })),
      nextCursor: null,
      totalBytes: [...sizes.values()].reduce((sum, size) => sum + size, 0),
      unusedVaultBytes: await this.unusedVaultBytes(holders.map(({ id }) => id)),
    };
  }

  /** Those that have waited for as long as the user has chosen. */
  overdueIds(): string[] {
    const { settings, now } = this.runner.core;
    const days = settings.get(TRASH_SETTINGS).emptyAfterDays;
    if (days === null) return [];
    const isDue = ({ state, startedAtMs }: Operation) => state === 'done' && now() - startedAtMs >= days * DAY_MS;
    return this.holders().flatMap((operation) => (isDue(operation) ? operation.id : []));
  }

  async plan(only?: string[]): Promise<Emptying> {
    const { tasks, folders } = this.runner;
    const sizes = await tasks.measureTrash(folders.trashDir);
    const holders = new Map(this.holders().map((operation) => [operation.id, operation]));
    const underWay = new Set(this.runner.journal.inState('running').map(({ id }) => id));
    const operationIds = [...new Set([...holders.keys(), ...sizes.keys()])].filter(
      (id) => !underWay.has(id) && (!only || only.includes(id)),
    );
    const steps = operationIds.flatMap((id): Step | [] => {
      const title = holders.get(id)?.subject.title;
      return sizes.has(id) ? { type: 'purge', path: join(folders.trashDir, id), title, sizeBytes: sizes.get(id) } : [];
    });
    const sizeBytes = await this.unusedVaultBytes(operationIds);
    if (sizeBytes > 0) steps.push({ type: 'purge', path: folders.vaultDir, note: UNUSED_COPIES, sizeBytes });
    return { operationIds, steps };
  }

  async apply(heading: Heading, { operationIds, steps }: Emptying): Promise<string> {
    const { journal: log, tasks, folders } = this.runner;
    const request = { kind: 'empty-trash', operationIds } as const;
    const begin = () => log.begin({ ...heading, request, final: true }, 'empty-trash', steps);
    return this.runner.allOrNothing(async (began) => {
      let id: string;
      try {
        id = began(begin());
      } catch (error) {
        if (!isOutOfSpace(error)) throw error;
        // This is how the user makes room, so it cannot wait for room to be logged in.
        await tasks.purgeFromTrash(folders.trashDir, operationIds);
        id = began(begin());
      }
      await this.finish(id, operationIds);
      return id;
    });
  }

  async finish(id: string, operationIds: string[]): Promise<void> {
    const { core, journal: log, tasks, folders } = this.runner;
    const holding = new Set(this.holders().map((operation) => operation.id));
    await tasks.purgeFromTrash(folders.trashDir, operationIds);
    log.makeFinal(operationIds.filter((each) => holding.has(each)));
    core.state.delete(savedTurns).where(this.isUnneeded([])).run();
    await tasks.sweepVault(folders.vaultDir, this.namedContents([]));
    log.finish(id);
  }

  private holders(): Operation[] {
    return this.runner.journal.ofKinds(['cleanup', 'retention', 'pin', 'unpin']).filter(
      // Undoing a pin releases a copy as unpinning does; undoing the others gives their data back.
      ({ kind, reverses, undoable }) => undoable && (kind === 'pin') === reverses,
    );
  }

  /** Saved turns that nothing would need once these operations are final. */
  private isUnneeded(released: string[]): SQL | undefined {
    const waiting = this.holders().flatMap(({ id }) => (released.includes(id) ? [] : id));
    const { checkpointId } = savedTurns;
    return and(
      sql`not ${savedTurns.restored}`,
      notInArray(checkpointId, sql`(select checkpoint_id from ${pins})`),
      notInArray(
        checkpointId,
        sql`(select turn.value ->> 'checkpointId' from ${operations}, json_each(turns) turn
          where ${operations.id} in ${listOf(waiting)})`,
      ),
    );
  }

  private namedContents(released: string[]): Set<string> {
    const needed = sql`not (${this.isUnneeded(released)})`;
    const rows = this.runner.core.state.values<[string | null]>(sql`
      select file.value ->> '$.before.contentId' from ${savedTurns}, json_each(files) file where ${needed}
      union select file.value ->> '$.after.contentId' from ${savedTurns}, json_each(files) file where ${needed}
      union select content.value from ${journal}, json_each(content_ids) content
        where operation_id not in ${listOf(released)}`);
    return new Set(rows.flatMap(([contentId]) => contentId ?? []));
  }

  private unusedVaultBytes(released: string[]): Promise<number> {
    return this.runner.tasks.measureUnused(this.runner.folders.vaultDir, this.namedContents(released));
  }
}
