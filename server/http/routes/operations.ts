import { adoptVault, runCheckup } from '../../../shared/api/checkup.ts';
import { getHindrance } from '../../../shared/api/continuing.ts';
import * as api from '../../../shared/api/plans.ts';
import { getInterruptedRestore } from '../../../shared/api/restore.ts';
import type { Services } from '../../compose.ts';
import type { Router } from '../router.ts';

export function operationsRoutes(
  router: Router,
  { operations, journal, restore, continuing, checkup, custody, events }: Services,
): void {
  const { trash } = operations;
  router.json(api.createPlan, ({ body }) => operations.plan(body));
  router.json(api.applyPlan, ({ params }) => operations.apply(params.id));
  router.json(api.listOperations, ({ query }) => journal.list(query));
  router.json(api.getOperation, ({ params }) => journal.detail(params.id));
  router.json(api.undoOperation, ({ params }) => operations.reverse(params.id));
  router.json(getInterruptedRestore, async ({ params }) => ({ interrupted: await restore.interrupted(params.id) }));
  router.json(getHindrance, async ({ params }) => ({ hindrance: await continuing.hindranceOf(params.id) }));
  router.json(runCheckup, async () => ({ findings: await checkup.run() }));
  router.json(adoptVault, async () => {
    await operations.exclusively(() => custody.adopt());
    return {};
  });
  router.json(api.getTrash, () => trash.view());
  router.json(api.putTrashSettings, ({ body }) => trash.saveSettings(body));
  router.json(api.listHeld, () => trash.held());
  router.json(api.putHeld, async ({ body }) => {
    await operations.exclusively(() => trash.release(body.released, body.operationIds));
    events.emit({ topic: 'operations' });
    return trash.held();
  });
}
