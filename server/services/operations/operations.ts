import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { Outcome, Plan, PlanKind, PlanRequest, Skipped } from '../../../shared/api/plans.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { OperationRow, TurnChange } from '../../db/state-schema.ts';
import { isOutOfSpace } from '../../domain/system-error.ts';
import { fillReserve, spendReserveIfFull } from '../../files/reserve.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { Core } from '../core.ts';
import type { Draft, Planner, StoreRemoval } from './draft.ts';
import { Edits } from './edits.ts';
import { type Heading, type Journal, newId, totalBytesOf } from './journal.ts';
import { type RemovalPreview, Removals } from './removals.ts';
import { Runner } from './runner.ts';
import { Trash } from './trash.ts';
import { TurnChanges } from './turn-changes.ts';

const WAITING_PLANS = 200;
const PLAN_LIFE_MS = 60 * 60_000;
const TRASH_CHECK_MS = 60 * 60_000;
const INTERRUPTED = 'Rewindow was stopped before it had finished.';

interface Applied {
  operationId: string;
  skipped?: Skipped[];
}

interface WaitingPlan extends Pick<Plan, 'kind' | 'blockers'> {
  subject: Draft['subject'];
  run(heading: Heading): Promise<Applied>;
}

/** Every change to a workspace or to an agent's store: planned, applied once, logged, and undone from the log. */
export class Operations {
  readonly journal: Journal;
  readonly trash: Trash;
  readonly turnChanges: TurnChanges;
  /** Runs work while no operation does. The work must not itself wait for one. */
  readonly exclusively = pLimit(1);
  private readonly runner: Runner;
  private readonly removals: Removals;
  private readonly edits: Edits;
  private readonly planners = new Map<PlanKind, Planner<never>>();
  private readonly undoChecks: ((operation: OperationRow) => Promise<void>)[] = [];
  private readonly waiting = new LRUCache<string, WaitingPlan>({
    max: WAITING_PLANS,
    ttl: PLAN_LIFE_MS,
    ttlAutopurge: true,
  });

  constructor(private readonly core: Core) {
    this.runner = new Runner(core);
    this.journal = this.runner.journal;
    this.turnChanges = new TurnChanges(core);
    this.trash = new Trash(this.runner);
    this.removals = new Removals(this.runner);
    this.edits = new Edits(this.runner, this.turnChanges);
  }

  register<Kind extends PlanKind>(kinds: Kind[], planner: Planner<Kind>): void {
    for (const kind of kinds) this.planners.set(kind, planner);
  }

  /** `check` runs before an edit is undone, with the index up to date. It refuses by throwing. */
  beforeUndo(check: (operation: OperationRow) => Promise<void>): void {
    this.undoChecks.push(check);
  }

  async plan(request: PlanRequest): Promise<Plan> {
    const { run, subject, ...planned } = await this.work(request);
    const plan: Plan = { id: newId(), kind: request.kind, freedBytes: totalBytesOf(planned.steps), ...planned };
    this.waiting.set(plan.id, { kind: plan.kind, blockers: plan.blockers, subject, run });
    return plan;
  }

  /** What a removal would take, where there is no plan to apply. */
  previewRemoval(stores: StoreRemoval[]): Promise<RemovalPreview> {
    return this.removals.preview({ stores });
  }

  /** Answers once the index reflects the disk. */
  apply(planId: string, { automatic = false } = {}): Promise<Outcome> {
    return this.operate(() => {
      if (this.journal.hasPlan(planId)) throw new RewindowError('plan_used', 'This plan has already been applied.');
      const plan = this.waiting.get(planId);
      if (!plan)
        throw new RewindowError('not_found', 'There is no such plan. A plan lasts an hour, and not past a restart.');
      const [blocker] = plan.blockers;
      if (blocker) {
        const cause = blocker.message ?? [blocker.code, blocker.path].filter(Boolean).join(': ');
        throw new RewindowError('plan_blocked', `The plan is blocked. ${cause}`);
      }
      return plan.run({ kind: plan.kind, subject: plan.subject ?? {}, planId, automatic });
    });
  }

  undo(id: string): Promise<Outcome> {
    return this.operate(async () => {
      const { undoable, undoneBy, final } = this.journal.detail(id);
      if (undoneBy) throw new RewindowError('not_undoable', 'This has already been undone.');
      if (final) throw new RewindowError('not_undoable', 'What undoing this would need has been deleted for good.');
      if (!undoable) throw new RewindowError('not_undoable', 'This did not take effect, so there is nothing to undo.');
      return this.reverse(this.journal.row(id));
    });
  }

  /** For pins, which need no preview. Call it inside `exclusively`. */
  async changeTurns(heading: Heading, turns: TurnChange[]): Promise<Outcome> {
    return this.conclude(() => this.edits.commit(heading, { changes: [], turns }).then(applied));
  }

  /** Finishes or rolls back what an earlier process left half done. Runs before the first scan. */
  recover(): Promise<void> {
    return this.exclusively(async () => {
      for (const store of this.core.roots.all().values()) {
        await adapterFor(store.source).lock?.dropAfterCrash?.(store).catch(this.core.events.reportFailure);
      }
      for (const { id } of this.journal.inState('running')) {
        await spendReserveIfFull(this.core.dataDir);
        await this.recoverOne(this.journal.row(id)).catch(this.core.events.reportFailure);
      }
      await fillReserve(this.core.dataDir);
    });
  }

  /** Empties what has been in the trash for as long as the user has chosen, now and from now on. */
  startAutomation(): () => void {
    const check = async (): Promise<void> => {
      const operationIds = this.trash.overdueIds();
      if (operationIds.length === 0) return;
      await this.apply((await this.plan({ kind: 'empty-trash', operationIds })).id, { automatic: true });
    };
    const checkQuietly = (): void => void check().catch(this.core.events.reportFailure);
    const timer = setInterval(checkQuietly, TRASH_CHECK_MS).unref();
    checkQuietly();
    return () => clearInterval(timer);
  }

  private async work(
    request: PlanRequest,
  ): Promise<Omit<Plan, 'id' | 'kind' | 'freedBytes'> & Omit<WaitingPlan, 'kind'>> {
    if (request.kind === 'empty-trash') {
      const emptying = await this.trash.plan(request.operationIds);
      const run = (heading: Heading) => this.makingRoom(() => this.trash.apply(heading, emptying)).then(applied);
      return { steps: emptying.steps, skipped: [], blockers: [], final: true, subject: {}, run };
    }
    const { work, subject, skipped = [], blockers = [], preview } = await this.draft(request);
    if (work.type === 'removal') {
      const found = await this.removals.preview(work);
      const planned = { steps: found.steps, skipped: [...skipped, ...found.skipped] };
      const run = (heading: Heading) => this.remove({ ...heading, request }, request, planned);
      return { ...preview, ...planned, blockers, final: work.deleteNow ?? false, subject, run };
    }
    const edit = await this.edits.plan(work);
    const run = async (heading: Heading) => {
      await this.refresh();
      return applied(await this.edits.apply(heading, edit, skipped));
    };
    return { ...preview, steps: edit.steps, skipped, blockers, final: false, subject, run };
  }

  private draft(request: PlanRequest): Promise<Draft> {
    const planner = this.planners.get(request.kind);
    if (!planner) throw new RewindowError('unsupported', `Nothing plans "${request.kind}".`);
    return planner(request as never);
  }

  private remove(heading: Heading, request: PlanRequest, planned: Pick<Plan, 'steps' | 'skipped'>): Promise<Applied> {
    return this.makingRoom(async () => {
      await this.refresh();
      const { work, skipped = [] } = await this.draft(request).catch((error) => {
        const isGone = error instanceof RewindowError && error.code === 'not_found';
        throw isGone ? new RewindowError('plan_stale', `${error.message} Preview again.`) : error;
      });
      if (work.type !== 'removal') throw new RewindowError('plan_stale', 'There is nothing to clean any more.');
      return this.removals.apply(heading, planned, work, skipped);
    });
  }

  private async reverse(operation: OperationRow): Promise<Applied> {
    const { id, kind, subject, request, method, steps } = operation;
    const heading = { kind, subject, request, undoes: id, reverses: !operation.reverses };
    if (method === 'removal') return this.makingRoom(() => this.removals.putBack(heading, operation)).then(applied);
    // Cleaning again goes through every check of a cleanup, since the data may be in use by now.
    if (method === 'put-back' && request) return this.remove(heading, request, { steps, skipped: [] });
    await this.refresh();
    for (const check of this.undoChecks) await check(operation);
    return applied(await this.edits.undo(heading, operation));
  }

  private async recoverOne({ id, method, undoes, request }: OperationRow): Promise<void> {
    if (method === 'put-back' && undoes) await this.removals.finishPutBack(id, undoes);
    else if (request?.kind === 'empty-trash') await this.trash.finish(id, request.operationIds ?? []);
    else await this.runner.rollBack(id, INTERRUPTED);
  }

  private operate(run: () => Promise<Applied>): Promise<Outcome> {
    return this.exclusively(() => this.conclude(run));
  }

  private async conclude(run: () => Promise<Applied>): Promise<Outcome> {
    const { events, indexer } = this.core;
    try {
      const { operationId, skipped = [] } = await run();
      const { method, turns } = this.journal.row(operationId);
      await evenIfFull(async () => {
        if (turns.length > 0) indexer.applyUserData([...new Set(turns.map((turn) => turn.sessionId))]);
        await (method === 'edit' ? indexer.refresh() : indexer.rescan());
      });
      const { steps: _, skipped: __, ...operation } = this.journal.detail(operationId);
      return { operationId, operation, skipped };
    } finally {
      events.emit({ topic: 'operations' });
      events.emit({ topic: 'storage' });
      await fillReserve(this.core.dataDir).catch(events.reportFailure);
    }
  }

  private refresh(): Promise<void> {
    return evenIfFull(() => this.core.indexer.refresh());
  }

  private async makingRoom<Value>(work: () => Promise<Value>): Promise<Value> {
    await spendReserveIfFull(this.core.dataDir);
    return work();
  }
}

const applied = (operationId: string): Applied => ({ operationId });

/** An index that has no room to catch up must not stop the user from making room. Adapters check the disk itself. */
async function evenIfFull(updateIndex: () => Promise<void>): Promise<void> {
  await updateIndex().catch((error) => {
    if (!isOutOfSpace(error)) throw error;
  });
}
