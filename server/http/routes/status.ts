import { getRoots, putRoots } from '../../../shared/api/roots.ts';
import * as api from '../../../shared/api/status.ts';
import type { Services } from '../../compose.ts';
import { listProblems, statusOf, storeSummaries } from '../../services/status.ts';
import { adapters } from '../../stores/registry.ts';
import type { Router } from '../router.ts';

export function statusRoutes(router: Router, { core, rescan }: Services): void {
  router.json(api.getStatus, () => statusOf(core));
  router.json(api.rescan, async () => {
    await rescan();
    return statusOf(core);
  });
  router.json(api.listStores, () => ({
    items: storeSummaries(core),
    nextCursor: null,
    sources: adapters.map((adapter) => adapter.info),
  }));
  router.json(api.listProblems, ({ query }) => listProblems(core, query));
  router.json(getRoots, () => ({ roots: core.roots.extra() }));
  router.json(putRoots, async ({ body }) => {
    core.roots.setExtra(body.roots);
    await rescan();
    return { roots: core.roots.extra() };
  });
}
