import { existsSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { Operation, Outcome, Plan, PlanRequest } from '../../../shared/api/plans.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { OperationRow, TurnChange } from '../../db/state-schema.ts';
import { isOutOfSpace } from '../../domain/system-error.ts';
import { fillReserve } from '../../files/reserve.ts';
import { protectedDirOf } from '../../protection/layout.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { Custody } from '../../vault/custody.ts';
import type { Vault } from '../../vault/vault.ts';
import type { History } from '../history/history.ts';
import type { RunningTurns } from '../history/running-turns.ts';
import type { Indexer } from '../indexing/indexer.ts';
import type { Settings } from '../settings.ts';
import type { UserData } from '../user-data.ts';
import { Commits } from './commits.ts';
import type { Applied, Draft, DraftedRequests, Planners, Prepared } from './draft.ts';
import { Edits } from './edits.ts';
import { type Heading, newId, totalBytesOf } from './journal.ts';
import type { RemovalPreviews } from './removal-preview.ts';
import { Removals } from './removals.ts';
import { INTERRUPTED, Runner, type RunnerParts } from './runner.ts';
import { Trash } from './trash.ts';
import { TurnChanges } from './turn-changes.ts';

const WAITING_PLANS = 200;
const PLAN_LIFE_MS = 60 * 60_000;

interface OperationsParts extends RunnerParts {
  planners: Planners;
  history: History;
  running: RunningTurns;
  previews: RemovalPreviews;
  indexer: Indexer;
  vault: Vault;
  custody: Custody;
  userData: UserData;
  settings: Settings;
}

/** What becomes of an operation after it has begun. Each way of carrying one out has its own. */
interface Method {
  reverse?(heading: Heading, operation: OperationRow): Promise<Applied>;
  recover(operation: OperationRow): Promise<unknown>;
}

type WaitingPlan = Pick<Plan, 'blockers'> & Pick<Prepared, 'run'> & { heading: Heading };

/** Every change to a workspace or to an agent's store: planned, applied once, logged, and reversed from the log. */
export class Operations {
  readonly trash: Trash;
  /** Runs work while no operation does. The work must not itself wait for one. */
  readonly exclusively = pLimit(1);
  private readonly runner: Runner;
  private readonly removals: Removals;
  private readonly commits: Commits;
  private readonly edits: Edits;
  private readonly waiting = new LRUCache<string, WaitingPlan>({
    max: WAITING_PLANS,
    ttl: PLAN_LIFE_MS,
    ttlAutopurge: true,
  });
  private readonly methods: Record<OperationRow['method'], Method> = {
    edit: {
      reverse: (heading, operation) => this.reverseEdit(heading, operation),
      recover: (operation) => this.commits.recover(operation),
    },
    removal: {
      reverse: (heading, operation) => this.removals.putBack(heading, operation),
      recover: ({ id }) => this.runner.rollBack(id, INTERRUPTED),
    },
    'put-back': {
      // Cleaning again goes through every check of a cleanup, since the data may be in use by now.
      reverse: (heading, { request, steps }) =>
        this.remove(
          { ...heading, request: request?.kind === 'retention' ? { kind: 'retention' } : request },
          { steps, skipped: [] },
        ),
      recover: ({ id, undoes }) => this.removals.finishPutBack(id, undoes ?? ''),
    },
    'empty-trash': { recover: (operation) => this.trash.finish(operation) },
  };

  constructor(private readonly parts: OperationsParts) {
    const { history, previews, vault, userData, roots, now } = parts;
    const turnChanges = new TurnChanges(history.turns, userData, vault);
    this.runner = new Runner(parts);
    this.trash = new Trash(this.runner, parts);
    this.removals = new Removals(this.runner, previews, userData);
    this.commits = new Commits(this.runner, turnChanges, vault, roots, now);
    this.edits = new Edits(this.runner, this.commits, turnChanges, history);
  }

  async plan(request: PlanRequest): Promise<Plan> {
    const { kind } = request;
    const draft = request.kind === 'empty-trash' ? undefined : await this.draft(request.kind, request);
    const { run, ...planned } = await this.prepare(request, draft);
    const { blockers = [], subject = {}, partial, preview } = draft ?? {};
    const id = newId();
    this.waiting.set(id, { heading: { kind, subject, partial, planId: id }, blockers, run });
    return { id, kind, freedBytes: totalBytesOf(planned.steps), blockers, ...preview, ...planned };
  }

  /** Answers once the index reflects the disk. */
  apply(planId: string, { automatic = false } = {}): Promise<Outcome> {
    return this.operate(async () => {
      if (this.parts.journal.hasPlan(planId))
        throw new RewindowError('plan_used', 'This plan has already been applied.');
      const plan = this.waiting.get(planId);
      if (!plan)
        throw new RewindowError('not_found', 'There is no such plan. A plan lasts an hour, and not past a restart.');
      const [blocker] = plan.blockers;
      if (blocker) {
        const cause = blocker.message ?? [blocker.code, blocker.path].filter(Boolean).join(': ');
        throw new RewindowError('plan_blocked', `The plan is blocked. ${cause}`);
      }
      await this.refresh();
      return plan.run({ ...plan.heading, automatic });
    });
  }

  /** For the user's own rules. */
  async runAutomatically(request: PlanRequest): Promise<void> {
    const plan = await this.plan(request);
    if (plan.steps.length > 0 || request.kind === 'empty-trash') await this.apply(plan.id, { automatic: true });
  }

  reverse(id: string): Promise<Outcome> {
    return this.operate(async () => {
      const { journal } = this.parts;
      const operation = journal.row(id);
      const { kind, subject, request, method, undoneBy, final, state, reverses } = operation;
      const { reverse } = this.methods[method];
      if (undoneBy) throw new RewindowError('not_undoable', 'This has already been undone.');
      if (final || !reverse)
        throw new RewindowError('not_undoable', 'What undoing this would need has been deleted for good.');
      if (!journal.detail(id).undoable) {
        throw new RewindowError('not_undoable', 'This did not take effect, so there is nothing to undo.');
      }
      await this.refresh();
      return reverse(
        { kind, subject, request, undoes: id, reverses: state === 'rolled-back' ? reverses : !reverses },
        operation,
      );
    });
  }

  /** For pins, which need no preview. Call it inside `exclusively`. */
  changeTurns(heading: Heading, turns: TurnChange[]): Promise<Outcome> {
    return this.conclude(() => this.commits.commit(heading, { changes: [], turns }));
  }

  /** Deals with what an earlier process left half done, and returns those operations. Runs before the first scan. */
  recover(): Promise<Operation[]> {
    const { journal, roots, custody, dataDir, log } = this.parts;
    return this.exclusively(async () => {
      await custody.establish();
      for (const store of roots.all().values()) {
        await adapterFor(store.source)
          .lock?.dropAfterCrash?.(store)
          .catch((error) => log.failure('recovery', error));
      }
      const unfinished = journal.inState('running').map(({ id }) => journal.row(id));
      for (const operation of unfinished) {
        await this.runner.makeRoom();
        await this.methods[operation.method].recover(operation).catch((error) => log.failure('recovery', error));
        log.info('recovered', { id: operation.id, kind: operation.kind, state: journal.row(operation.id).state });
      }
      await fillReserve(dataDir);
      return unfinished.map(({ id }) => journal.detail(id));
    });
  }

  get isWriting(): boolean {
    return this.commits.underWay !== undefined;
  }

  /** Lets a restore that is being written reach its end, and returns it. A cleanup is safe to cut short. */
  async stop(): Promise<Operation | undefined> {
    this.commits.stopped = true;
    const id = this.commits.underWay;
    return id === undefined ? undefined : this.exclusively(() => this.parts.journal.detail(id));
  }

  private draft<Kind extends keyof Planners>(kind: Kind, request: DraftedRequests[Kind]): Promise<Draft> {
    return this.parts.planners[kind](request);
  }

  private async prepare(request: PlanRequest, draft: Draft | undefined): Promise<Prepared> {
    if (!draft) return this.trash.prepare(request.kind === 'empty-trash' ? request.operationIds : undefined);
    const { work, skipped = [] } = draft;
    if (work.type === 'edit') return this.edits.prepare(work, skipped);
    const found = await this.parts.previews.of(work);
    const planned = { steps: found.steps, skipped: [...skipped, ...found.skipped] };
    return {
      ...planned,
      final: work.deleteNow ?? false,
      run: (heading) => this.remove({ ...heading, request }, planned),
    };
  }

  private async remove(heading: Heading, planned: Pick<Plan, 'steps' | 'skipped'>): Promise<Applied> {
    const { request } = heading;
    if (!request || request.kind === 'empty-trash')
      throw new RewindowError('not_undoable', 'It is not known what was cleaned.');
    await this.runner.makeRoom();
    const { work, skipped = [] } = await this.draft(request.kind, request).catch((error) => {
      const isGone = error instanceof RewindowError && error.code === 'not_found';
      throw isGone ? new RewindowError('plan_stale', `${error.message} Preview again.`) : error;
    });
    if (work.type !== 'removal') throw new RewindowError('plan_stale', 'There is nothing to clean any more.');
    const applied = await this.removals.apply(heading, planned, work, skipped);
    if (work.deleteNow) await this.trash.collectSnapshots();
    return applied;
  }

  private async reverseEdit(heading: Heading, operation: OperationRow): Promise<Applied> {
    const { kind, subject, steps, reverses } = operation;
    const written = kind === 'save-copy' ? [] : steps.flatMap(({ type, path }) => (FILE_STEPS.has(type) && path) || []);
    if (written.length > 0)
      await this.parts.running.refuse({ id: subject.sessionId ?? '', workspace: subject.workspace ?? null }, written);
    try {
      return await this.edits.reverse(heading, operation);
    } catch (error) {
      const { storeId, settings, protection } = subject;
      if (!(error instanceof RewindowError) || error.code !== 'conflict') throw error;
      if (protection) {
        const opposite = { ...protection, kind: (kind === 'protect') === reverses ? 'protect' : 'unprotect' } as const;
        return (await this.prepare(opposite, await this.draft(opposite.kind, opposite))).run(heading);
      }
      if (!storeId || !settings) throw error;
      // Agents write their settings too. That is no conflict while these keys are as they were left.
      const valuesOn = (side: 'from' | 'to') =>
        Object.fromEntries(settings.map((setting) => [setting.key, setting[side]]));
      const [left, values] = reverses ? [valuesOn('from'), valuesOn('to')] : [valuesOn('to'), valuesOn('from')];
      const request = { kind: 'agent-settings', storeId, values } as const;
      const draft = await this.draft(request.kind, request);
      if (draft.subject?.settings?.some(({ key, from }) => from !== left[key])) throw error;
      return (await this.prepare(request, draft)).run(heading);
    }
  }

  private operate(run: () => Promise<Applied>): Promise<Outcome> {
    return this.exclusively(() => this.conclude(run));
  }

  private async conclude(run: () => Promise<Applied>): Promise<Outcome> {
    const { journal, events, indexer, custody, dataDir, log } = this.parts;
    try {
      const { operationId, skipped = [] } = await run();
      const { method, turns, kind, final } = journal.row(operationId);
      log.info('operation', { id: operationId, kind, method });
      await evenIfFull(async () => {
        if (turns.length > 0) indexer.applyUserData([...new Set(turns.map((turn) => turn.sessionId))]);
        if (!this.commits.stopped) await (method === 'edit' ? indexer.refresh() : indexer.rescan());
        if (final && existsSync(protectedDirOf(dataDir))) await indexer.scrub();
      });
      const { steps: _, skipped: __, ...operation } = journal.detail(operationId);
      const resume = operation.reverses ? undefined : operation.subject.continued?.resume;
      return { operationId, operation, skipped, resume, ...(operation.partial && { partial: true }) };
    } finally {
      custody.renew();
      events.emit({ topic: 'operations' });
      events.emit({ topic: 'storage' });
      await fillReserve(dataDir).catch((error) => log.failure('filling the reserve', error));
    }
  }

  private refresh(): Promise<void> {
    return evenIfFull(() => this.parts.indexer.refresh());
  }
}

const FILE_STEPS = new Set(['write', 'create', 'delete']);

/** An index that has no room to catch up must not stop the user from making room. Adapters check the disk itself. */
async function evenIfFull(updateIndex: () => Promise<void>): Promise<void> {
  await updateIndex().catch((error) => {
    if (!isOutOfSpace(error)) throw error;
  });
}
