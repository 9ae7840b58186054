import { randomUUID } from 'node:crypto';
import { and, desc, eq, getTableColumns, inArray, isNotNull, ne, not, or, type SQL, sql } from 'drizzle-orm';
import type { Page, PageQuery } from '../../../shared/api/endpoint.ts';
import type { Operation, OperationDetail, Skipped, Step } from '../../../shared/api/plans.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { StateDb } from '../../db/state-db.ts';
import { journal, type OperationRow, operations, type TurnChange } from '../../db/state-schema.ts';
import type { DiskChange } from '../../files/disk-change.ts';
import type { Needs } from '../../vault/vault.ts';
import { paged } from '../paging.ts';

/** What is known of an operation before it starts. */
export type Heading = Pick<OperationRow, 'kind' | 'subject'> &
  Partial<Pick<OperationRow, 'planId' | 'automatic' | 'undoes' | 'reverses' | 'request' | 'final' | 'partial'>>;

export interface Result {
  steps: Step[];
  skipped?: Skipped[];
  turns?: TurnChange[];
}

export interface Batch {
  storeIds: string[];
  changes: DiskChange[];
}

const { turns: _turns, skipped: _skipped, steps: _steps, request: _request, ...listed } = getTableColumns(operations);

export const newId = (): string => randomUUID().replaceAll('-', '').slice(0, 20);

export const totalBytesOf = (steps: Step[]): number =>
  Math.max(
    0,
    steps.reduce((sum, step) => sum + (step.sizeBytes ?? 0), 0),
  );

function viewOf({
  position: _,
  planId: __,
  method,
  recovered,
  ...row
}: Pick<OperationRow, keyof typeof listed>): Operation {
  // A put-back that stopped is finished by undoing its cleanup again.
  const tookEffect = row.state === 'done' || (row.state === 'incomplete' && method !== 'put-back');
  return { ...row, undoable: (tookEffect || recovered) && !row.final && row.undoneBy === null };
}

function columnsOf({ steps, skipped = [], turns = [] }: Result) {
  const counts: Operation['counts'] = {};
  for (const { type } of steps) counts[type] = (counts[type] ?? 0) + 1;
  return { steps, skipped, turns, counts, skippedCount: skipped.length, sizeBytes: totalBytesOf(steps) };
}

/** The log of operations in state.db, and for each what it did on disk. */
export class Journal {
  constructor(
    private readonly state: StateDb,
    private readonly now: () => number,
  ) {}

  /** `alsoWrite` becomes true in the same transaction. */
  begin(heading: Heading, method: OperationRow['method'], planned: Result, alsoWrite?: (id: string) => void): string {
    const id = newId();
    const row = { ...heading, ...columnsOf(planned), id, method, startedAtMs: this.now(), state: 'running' as const };
    this.state.transaction(() => {
      this.state.insert(operations).values(row).run();
      alsoWrite?.(id);
    });
    return id;
  }

  append(operationId: string, batch: Batch): void {
    const states = batch.changes.flatMap((change) => (change.type === 'file' ? [change.from, change.to] : []));
    const contentIds = states.flatMap((state) => state?.contentId ?? []);
    this.state
      .insert(journal)
      .values({ operationId, contentIds, ...batch })
      .run();
  }

  /** Without a result, what was planned stands. `alsoWrite` becomes true in the same transaction. */
  finish(id: string, result?: Result, alsoWrite?: () => void): void {
    this.state.transaction(() => {
      alsoWrite?.();
      const { undoes } = this.update(id, { ...(result && columnsOf(result)), state: 'done' });
      if (undoes) this.update(undoes, { undoneBy: id });
    });
  }

  fail(id: string, state: 'rolled-back' | 'incomplete', failure: string, recovered = false): void {
    this.state.transaction(() => {
      this.update(id, { state, failure, recovered });
      if (state === 'rolled-back' && !recovered) this.state.delete(journal).where(eq(journal.operationId, id)).run();
    });
  }

  setReleased(ids: string[], releasedAtMs: number | null): void {
    this.state.transaction(() => {
      for (const id of ids) this.update(id, { releasedAtMs });
    });
  }

  /** What came back and has now been cleaned anew cannot be cleaned again. */
  supersedePutBacks(id: string, paths: Set<string | undefined>): void {
    const standing = this.where(eq(operations.method, 'put-back')).filter(({ undoable }) => undoable);
    for (const putBack of standing) {
      if (this.row(putBack.id).steps.every(({ path }) => paths.has(path))) this.update(putBack.id, { undoneBy: id });
    }
  }

  /** Gives up what reversing these operations would need. */
  makeFinal(ids: string[]): void {
    this.state.transaction(() => {
      for (const id of ids) {
        this.state.update(operations).set({ final: true }).where(eq(operations.id, id)).run();
        this.state.delete(journal).where(eq(journal.operationId, id)).run();
      }
    });
  }

  batches(operationId: string): Batch[] {
    const { storeIds, changes, position } = journal;
    const own = eq(journal.operationId, operationId);
    return this.state.select({ storeIds, changes }).from(journal).where(own).orderBy(position).all();
  }

  row(id: string): OperationRow {
    const row = this.state.select().from(operations).where(eq(operations.id, id)).get();
    if (!row) throw new RewindowError('not_found', 'There is no such operation.');
    return row;
  }

  detail(id: string): OperationDetail {
    const { turns: _, request: __, steps, skipped, ...row } = this.row(id);
    return { ...viewOf(row), steps, skipped };
  }

  /** A rule pins after every turn, which would bury all else. */
  list(query: PageQuery): Page<Operation> {
    const shown = or(not(operations.automatic), ne(operations.kind, 'pin'));
    return paged(query, ({ offset, limit }) =>
      this.newestFirst().where(shown).limit(limit).offset(offset).all().map(viewOf),
    );
  }

  /** Those whose data goes when the trash is emptied. Reversing a pin lets go of a copy as unpinning does. */
  inTrash(): Operation[] {
    const { kind, reverses, releasedAtMs, final } = operations;
    const letsGo = and(inArray(kind, ['cleanup', 'retention', 'pin', 'unpin']), sql`(${kind} = 'pin') = ${reverses}`);
    const found = this.where(and(not(final), or(letsGo, isNotNull(releasedAtMs))));
    return found.filter((operation) => operation.undoable || operation.releasedAtMs !== null);
  }

  /** Those that may hold something in the vault, oldest first. */
  holding(): Operation[] {
    const { final, state, recovered } = operations;
    return this.where(and(not(final), or(ne(state, 'rolled-back'), recovered.getSQL()))).reverse();
  }

  needs(): Needs[] {
    const needs = new Map(
      this.holding().map(({ id }): [string, Needs] => [id, { id, contentIds: [], unpinnedIds: [] }]),
    );
    for (const batch of this.state
      .select({ id: journal.operationId, contentIds: journal.contentIds })
      .from(journal)
      .all()) {
      const own = needs.get(batch.id);
      if (own) own.contentIds = own.contentIds.concat(batch.contentIds);
    }
    for (const { id } of this.inTrash().filter(({ kind }) => kind === 'pin' || kind === 'unpin')) {
      const own = needs.get(id);
      if (own) own.unpinnedIds = this.row(id).turns.map((turn) => turn.checkpointId);
    }
    return [...needs.values()];
  }

  inState(state: Operation['state']): Operation[] {
    return this.where(eq(operations.state, state));
  }

  hasPlan(planId: string): boolean {
    return this.newestFirst().where(eq(operations.planId, planId)).get() !== undefined;
  }

  has(id: string): boolean {
    return this.where(eq(operations.id, id)).length > 0;
  }

  /** With `moving`, of those that move data between the stores and the trash. */
  latestId({ moving = false } = {}): string | undefined {
    const ended = and(ne(operations.state, 'running'), moving ? ne(operations.method, 'edit') : undefined);
    return this.newestFirst().where(ended).get()?.id;
  }

  private where(filter: SQL | undefined): Operation[] {
    return this.newestFirst().where(filter).all().map(viewOf);
  }

  private newestFirst() {
    return this.state.select(listed).from(operations).orderBy(desc(operations.position));
  }

  private update(id: string, values: Partial<OperationRow>) {
    const { undoes } = operations;
    return this.state.update(operations).set(values).where(eq(operations.id, id)).returning({ undoes }).get();
  }
}
