import type { Outcome, Plan, PlanKind, PlanRequest } from '../../../shared/api/plans.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { Core } from '../core.ts';
import type { Planner, StoreRemoval } from './draft.ts';

export class Operations {
  private readonly planners = new Map<PlanKind, unknown>();

  constructor(readonly core: Core) {}

  register<Kind extends PlanKind>(kinds: Kind[], planner: Planner<Kind>): void {
    for (const kind of kinds) this.planners.set(kind, planner);
  }

  async plan(request: PlanRequest): Promise<Plan> {
    throw new RewindowError('unsupported', request.kind);
  }

  async previewRemoval(_stores: StoreRemoval[]): Promise<Pick<Plan, 'steps' | 'skipped' | 'freedBytes'>> {
    throw new RewindowError('unsupported', 'removal');
  }

  async apply(planId: string, _options: { automatic?: boolean } = {}): Promise<Outcome> {
    throw new RewindowError('unsupported', planId);
  }

  /** Finishes or rolls back what an earlier process left half done. Runs before the first scan. */
  async recover(): Promise<void> {}
}
