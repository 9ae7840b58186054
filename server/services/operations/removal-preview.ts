import type { Plan, Skipped, Step } from '../../../shared/api/plans.ts';
import { sessionIdOf, storeIdOf } from '../../domain/ids.ts';
import type { KeptData, RemovalPlan, StoreStep } from '../../stores/parts.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { Sessions } from '../history/sessions.ts';
import type { Removal, StoreRemoval } from './draft.ts';
import { totalBytesOf } from './journal.ts';

export type RemovalPreview = Pick<Plan, 'steps' | 'skipped' | 'freedBytes'>;

/** Asks the adapters what a removal would take. The storage figures use it too, so the figure shown is the figure freed. */
export class RemovalPreviews {
  constructor(
    private readonly sessions: Sessions,
    private readonly pool: WorkerPool,
    private readonly trashDir: string,
    private readonly now: () => number,
  ) {}

  async of({ stores, deleteNow, turns = [] }: Omit<Removal, 'type'>): Promise<RemovalPreview> {
    const planned: { step: StoreStep; about: Partial<Step> }[] = [];
    const numbers = new Map<string | undefined, number[]>();
    for (const { sessionId, number } of turns) numbers.get(sessionId)?.push(number) ?? numbers.set(sessionId, [number]);
    let skipped: Skipped[] = [];
    for (const removal of stores) {
      const { groups, kept } = await this.planStore(removal);
      skipped = skipped.concat(this.skippedOf(removal, kept));
      for (const group of groups) {
        const about = { ...this.about(removal, group.sessionId), note: group.label };
        for (const step of group.steps.filter(({ type }) => !deleteNow || type !== 'copy')) {
          const turnNumbers = step.type === 'copy' ? undefined : numbers.get(about.sessionId);
          if (turnNumbers) numbers.delete(about.sessionId);
          planned.push({ step, about: { ...about, turnNumbers } });
        }
      }
    }
    const storeSteps = planned.map(({ step }) => step);
    const sizes = await this.pool.tasks('operations').measureSteps(storeSteps, deleteNow ? undefined : this.trashDir);
    const steps = planned.map(({ step: { type, path }, about }, position): Step => {
      return { ...about, type: deleteNow && type === 'trash' ? 'purge' : type, path, sizeBytes: sizes[position] };
    });
    return { steps, skipped, freedBytes: totalBytesOf(steps) };
  }

  planStore({ store, targets, unreferenced }: StoreRemoval): Promise<RemovalPlan> {
    return this.pool.tasks('operations').planRemoval(store, { targets, unreferenced, nowMs: this.now() });
  }

  skippedOf(removal: StoreRemoval, kept: KeptData[]): Skipped[] {
    return kept.map(({ sessionId, ...why }) => ({ ...why, ...this.about(removal, sessionId) }));
  }

  about({ store }: StoreRemoval, nativeId: string | null): Pick<Step, 'sessionId' | 'title'> {
    if (nativeId === null) return {};
    const sessionId = sessionIdOf(storeIdOf(store), nativeId);
    return { sessionId, title: this.sessions.find(sessionId)?.title };
  }
}
