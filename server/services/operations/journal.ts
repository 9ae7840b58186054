import { randomUUID } from 'node:crypto';
import { desc, eq, getTableColumns, inArray } from 'drizzle-orm';
import type { Page, PageQuery } from '../../../shared/api/endpoint.ts';
import type { Operation, OperationDetail, Skipped, Step } from '../../../shared/api/plans.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { StateDb } from '../../db/state-db.ts';
import { journal, type OperationRow, operations, type TurnChange } from '../../db/state-schema.ts';
import type { DiskChange } from '../../files/disk-change.ts';
import { paged } from '../paging.ts';

/** What is known of an operation before it starts. */
export type Heading = Pick<OperationRow, 'kind' | 'subject'> &
  Partial<Pick<OperationRow, 'planId' | 'automatic' | 'undoes' | 'reverses' | 'request' | 'final'>>;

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

function viewOf({ position: _, planId: __, method, ...row }: Pick<OperationRow, keyof typeof listed>): Operation {
  // A put-back that stopped is finished by undoing its cleanup again.
  const tookEffect = row.state === 'done' || (row.state === 'incomplete' && method !== 'put-back');
  return { ...row, undoable: tookEffect && !row.final && row.undoneBy === null };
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

  begin(heading: Heading, method: OperationRow['method'], steps: Step[]): string {
    const id = newId();
    const row = { ...heading, ...columnsOf({ steps }), id, method, startedAtMs: this.now() };
    this.state
      .insert(operations)
      .values({ ...row, state: 'running' })
      .run();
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

  fail(id: string, state: 'rolled-back' | 'incomplete', failure: string): void {
    this.state.transaction(() => {
      this.update(id, { state, failure });
      if (state === 'rolled-back') this.state.delete(journal).where(eq(journal.operationId, id)).run();
    });
  }

  /** Gives up what undoing these operations would need. */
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

  list(query: PageQuery): Page<Operation> {
    return paged(query, ({ offset, limit }) => this.newestFirst().limit(limit).offset(offset).all().map(viewOf));
  }

  ofKinds(kinds: Operation['kind'][]): Operation[] {
    return this.newestFirst().where(inArray(operations.kind, kinds)).all().map(viewOf);
  }

  inState(state: Operation['state']): Operation[] {
    return this.newestFirst().where(eq(operations.state, state)).all().map(viewOf);
  }

  hasPlan(planId: string): boolean {
    return this.newestFirst().where(eq(operations.planId, planId)).get() !== undefined;
  }

  private newestFirst() {
    return this.state.select(listed).from(operations).orderBy(desc(operations.position));
  }

  private update(id: string, values: Partial<OperationRow>) {
    const { undoes } = operations;
    return this.state.update(operations).set(values).where(eq(operations.id, id)).returning({ undoes }).get();
  }
}
