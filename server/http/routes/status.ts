import { getAppearance, putAppearance } from '../../../shared/api/appearance.ts';
import { getRoots, putRoots } from '../../../shared/api/roots.ts';
import * as api from '../../../shared/api/status.ts';
import type { Services } from '../../compose.ts';
import { APPEARANCE } from '../../services/settings.ts';
import { adapters } from '../../stores/registry.ts';
import type { Router } from '../router.ts';

export function statusRoutes(router: Router, { status, rescan, health, roots, indexer, settings }: Services): void {
  router.json(api.getStatus, () => status());
  router.json(api.rescan, async ({ query }) => {
    await rescan(query);
    return status();
  });
  router.json(api.listStores, () => ({
    items: health.stores(),
    nextCursor: null,
    sources: adapters.map((adapter) => adapter.info),
  }));
  router.json(api.listProblems, ({ query }) => health.problems(query));
  router.json(getAppearance, () => settings.get(APPEARANCE));
  router.json(putAppearance, ({ body }) => {
    settings.set(APPEARANCE, body);
    return body;
  });

  router.json(getRoots, () => ({ roots: roots.extra() }));
  router.json(putRoots, async ({ body }) => {
    roots.setExtra(body.roots);
    indexer.applyUserData();
    await rescan();
    return { roots: roots.extra() };
  });
}
