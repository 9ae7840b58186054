import { listWorkspaces } from '../../../shared/api/history.ts';
import * as api from '../../../shared/api/protection.ts';
import type { Services } from '../../compose.ts';
import { pagedArray } from '../../services/paging.ts';
import type { Router } from '../router.ts';

export function protectionRoutes(router: Router, { protection }: Services): void {
  router.json(listWorkspaces, ({ query }) => pagedArray(query, protection.workspaces()));
  router.json(api.getProtection, () => protection.view());
  router.json(api.putProtection, ({ body }) => {
    protection.dismissOffer(body.offerDismissed);
    return protection.view();
  });
}
