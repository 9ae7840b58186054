import type { Skipped, Step } from '../../../shared/api/plans.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { OperationRow } from '../../db/state-schema.ts';
import { sessionIdOf, storeIdOf } from '../../domain/ids.ts';
import { causeOf, codeOf } from '../../domain/system-error.ts';
import type { RemovalGroup, StoreStep } from '../../stores/parts.ts';
import type { UserData } from '../user-data.ts';
import type { Applied, Removal, StoreRemoval } from './draft.ts';
import type { Heading } from './journal.ts';
import type { RemovalPreview, RemovalPreviews } from './removal-preview.ts';
import type { Runner } from './runner.ts';

/** After this long the agent gets its lock back, and what is left is planned again from the disk. */
const SLICE_MS = 1000;
const BATCH_STEPS = 200;

interface Run {
  operationId: string;
  deleteNow: boolean;
  /** The previewed steps that are still to do. Nothing else leaves a store. */
  allowed: Map<string, Step>;
  done: Step[];
  skipped: Skipped[];
  advance(count: number): void;
}

const keyOf = ({ type, path }: Step | StoreStep): string => `${type === 'rewrite' ? type : 'remove'} ${path}`;

const oncePerSession = (skipped: Skipped[]): Skipped[] => [
  ...new Map(skipped.map((each) => [`${each.sessionId} ${each.reason} ${each.path} ${each.note?.en}`, each])).values(),
];

/** Whole groups, since a store is only planned again between them. Data that no session names can stop anywhere. */
function batchesOf(groups: RemovalGroup[]): RemovalGroup[][] {
  const pieces = groups.flatMap((group) =>
    group.sessionId === null ? group.steps.map((step) => ({ ...group, steps: [step] })) : group,
  );
  const batches: RemovalGroup[][] = [];
  let size = BATCH_STEPS;
  for (const [position, piece] of pieces.entries()) {
    if (size >= BATCH_STEPS && (piece.sessionId === null || piece.sessionId !== pieces[position - 1]?.sessionId)) {
      batches.push([]);
      size = 0;
    }
    batches.at(-1)?.push(piece);
    size += piece.steps.length;
  }
  return batches;
}

/** Moves data from the agents' stores to the trash, and back. */
export class Removals {
  constructor(
    private readonly runner: Runner,
    private readonly previews: RemovalPreviews,
    private readonly userData: UserData,
  ) {}

  /** `chosen` is the planner's second answer. Returns the operation, and what was previewed but had to stay. */
  async apply(
    heading: Heading,
    preview: Omit<RemovalPreview, 'freedBytes'>,
    chosen: Removal,
    notChosen: Skipped[],
  ): Promise<Applied> {
    const { journal } = this.runner;
    const deleteNow = chosen.deleteNow ?? false;
    const leaving = preview.steps.filter((step) => step.type !== 'copy');
    // Where sessions share a rewrite, the first of them has its size.
    const allowed = new Map(leaving.toReversed().map((step) => [keyOf(step), step]));
    const sessionIds = new Set(leaving.map((step) => step.sessionId));
    const advance = this.runner.progress(heading, preview.steps.length);
    let left: Skipped[] = [];
    const operationId = await this.runner.allOrNothing(async (began) => {
      const id = began(journal.begin({ ...heading, final: deleteNow }, 'removal', { steps: preview.steps }));
      const run: Run = { operationId: id, deleteNow, allowed, done: [], skipped: [...notChosen], advance };
      for (const removal of chosen.stores) {
        const storeId = storeIdOf(removal.store);
        // A whole session with no step of its own may share all its data with another, which needs it to go too.
        const targets = removal.targets.filter(
          ({ entry, turnIds }) => turnIds === 'all' || sessionIds.has(sessionIdOf(storeId, entry.nativeId)),
        );
        let rest: StoreRemoval | null = {
          ...removal,
          targets,
          unreferenced: removal.unreferenced && sessionIds.has(undefined),
        };
        if (!(await this.hasWork(run, rest))) continue;
        while (rest) rest = await this.runSlice(run, rest);
      }
      left = this.leftAfterAll(run);
      if (heading.undoes && leaving.length > 0 && run.done.length === 0) {
        throw new RewindowError(
          'conflict',
          'There is nothing left to clean: that data is gone, has changed or is in use again.',
        );
      }
      const cleaned = new Set(run.done.map((step) => step.sessionId));
      const turns = (chosen.turns ?? []).flatMap(({ id, sessionId }) =>
        cleaned.has(sessionId) ? { checkpointId: id, sessionId } : [],
      );
      journal.finish(id, { steps: run.done, turns, skipped: oncePerSession([...preview.skipped, ...left]) }, () => {
        this.userData.setSpared(
          turns.map((turn) => turn.checkpointId),
          false,
        );
        journal.supersedePutBacks(id, new Set(run.done.map((step) => step.path)));
      });
      return id;
    });
    return { operationId, skipped: left };
  }

  /** It is never rolled back: the agent may already be using what has come back. */
  async putBack(heading: Heading, removal: OperationRow): Promise<Applied> {
    const { journal, tasks, folders } = this.runner;
    await this.runner.makeRoom();
    const batches = journal.batches(removal.id);
    const changes = batches.flatMap((batch) => batch.changes);
    if (changes.some(({ type }) => type === 'trash') && !(await tasks.isInTrash(folders.trashDir, removal.id))) {
      throw new RewindowError('not_undoable', 'What it moved is no longer in the trash.');
    }
    for (const batch of batches) await tasks.checkPutBack(await this.runner.toRevert(batch), folders);
    const steps = removal.steps.flatMap((step): Step | [] =>
      step.type === 'copy' ? [] : { ...step, type: step.type === 'trash' ? 'put-back' : step.type },
    );
    const spare = () =>
      this.userData.setSpared(
        removal.turns.map((turn) => turn.checkpointId),
        true,
      );
    const id = journal.begin(heading, 'put-back', { steps }, spare);
    const failure = await this.finishPutBack(id, removal.id, this.runner.progress(heading, changes.length));
    if (failure) throw new RewindowError('conflict', failure);
    return { operationId: id };
  }

  /** Returns why it could not, if so. */
  async finishPutBack(id: string, removalId: string, advance?: (count: number) => void): Promise<string | undefined> {
    const { journal } = this.runner;
    const { undoneBy, final } = journal.row(removalId);
    if (undoneBy || final) {
      journal.fail(id, 'incomplete', 'A later operation took its place.');
      return undefined;
    }
    const [cause] = await this.runner.revert(removalId, advance).catch((error) => {
      // Without a code, it is the workers being shut down, and the next start goes on.
      if (codeOf(error) === undefined) throw error;
      return [causeOf(error)];
    });
    const failure = cause && `${cause} The rest is still in the trash; undo the cleanup again to get it.`;
    if (failure) journal.fail(id, 'incomplete', failure);
    else journal.finish(id);
    return failure;
  }

  /** Asked before taking the lock, which a store that is read-only or busy need not give when nothing of it goes. */
  private async hasWork(run: Run, removal: StoreRemoval): Promise<boolean> {
    const { groups, kept } = await this.previews.planStore(removal);
    if (groups.some(({ steps }) => steps.some((step) => run.allowed.has(keyOf(step))))) return true;
    run.skipped = run.skipped.concat(this.previews.skippedOf(removal, kept));
    return false;
  }

  /** Returns what is left for another slice. */
  private runSlice(run: Run, removal: StoreRemoval): Promise<StoreRemoval | null> {
    const { tasks, folders } = this.runner;
    const storeIds = [storeIdOf(removal.store)];
    const isAllowed = (step: StoreStep): boolean => step.type === 'copy' || run.allowed.has(keyOf(step));
    const without = (groups: RemovalGroup[]): StoreRemoval => {
      const nativeIds = new Set(groups.map((group) => group.sessionId));
      return { ...removal, targets: removal.targets.filter(({ entry }) => !nativeIds.has(entry.nativeId)) };
    };
    return this.runner.locked(storeIds, async () => {
      const { groups, kept } = await this.previews.planStore(removal);
      // Other sessions' steps may count on this one's, so the store is planned again without it.
      const rest = without(groups.filter((group) => !group.steps.every(isAllowed)));
      if (rest.targets.length < removal.targets.length) return rest;
      run.skipped = run.skipped.concat(this.previews.skippedOf(removal, kept));
      const deadline = performance.now() + SLICE_MS;
      const batches = batchesOf(groups.map((group) => ({ ...group, steps: group.steps.filter(isAllowed) })));
      for (const [position, batch] of batches.entries()) {
        if (position > 0 && performance.now() > deadline) return without(batches.slice(0, position).flat());
        const steps = batch.flatMap((group) => group.steps);
        const { operationId, deleteNow, done } = run;
        const place = { operationId, deleteNow, position: done.length, vault: folders.vault };
        const changes = await tasks.prepareRemoval(steps, place);
        await this.runner.perform(operationId, { storeIds, changes }, run.advance);
        for (const group of batch) this.record(run, removal, group);
      }
      return null;
    });
  }

  private record(run: Run, removal: StoreRemoval, group: RemovalGroup): void {
    for (const step of group.steps) {
      if (step.type === 'copy') {
        if (!run.deleteNow)
          run.done.push({ ...this.previews.about(removal, group.sessionId), type: 'copy', path: step.path });
        continue;
      }
      const previewed = run.allowed.get(keyOf(step));
      if (previewed) run.done.push({ ...previewed, type: previewed.type === 'put-back' ? 'trash' : previewed.type });
      run.allowed.delete(keyOf(step));
    }
  }

  /** For each session that kept something which was to go, the reasons that were given, or else that it changed. */
  private leftAfterAll({ allowed, skipped }: Run): Skipped[] {
    const left = new Map([...allowed.values()].map((step) => [step.sessionId ?? step.note?.en, step]));
    return oncePerSession(
      [...left.values()].flatMap(({ sessionId, title, note }): Skipped[] => {
        const reasons = skipped.filter((each) => each.sessionId === sessionId);
        return reasons.length > 0 ? reasons : [{ sessionId, title, note, reason: 'changed' }];
      }),
    );
  }
}
