import { runCheckup } from '../../../shared/api/checkup.ts';
import * as api from '../../../shared/api/plans.ts';
import type { Services } from '../../compose.ts';
import { checkUp } from '../../services/checkup.ts';
import { TRASH_SETTINGS } from '../../services/operations/trash.ts';
import type { Router } from '../router.ts';

export function operationsRoutes(router: Router, { core, operations }: Services): void {
  router.json(api.createPlan, ({ body }) => operations.plan(body));
  router.json(api.applyPlan, ({ params }) => operations.apply(params.id));
  router.json(api.listOperations, ({ query }) => operations.journal.list(query));
  router.json(api.getOperation, ({ params }) => operations.journal.detail(params.id));
  router.json(api.undoOperation, ({ params }) => operations.undo(params.id));
  router.json(runCheckup, async () => ({ findings: await checkUp(core, operations) }));
  router.json(api.getTrash, () => operations.trash.view());
  router.json(api.putTrashSettings, ({ body }) => {
    core.settings.set(TRASH_SETTINGS, body);
    return body;
  });
}
