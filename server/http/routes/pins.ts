import * as api from '../../../shared/api/pins.ts';
import type { Services } from '../../compose.ts';
import { KEEP_RULES } from '../../services/pins/auto-keep.ts';
import { listExpiring } from '../../services/pins/expiring.ts';
import { listPins } from '../../services/pins/pin-list.ts';
import type { Router } from '../router.ts';

export function pinsRoutes(router: Router, { core, pins }: Services): void {
  router.json(api.pinCheckpoint, ({ params, body }) => pins.pinCheckpoint(params.id, body ?? {}));
  router.json(api.unpinCheckpoint, ({ params }) => pins.unpinCheckpoint(params.id));
  router.json(api.pinCheckpoints, ({ body }) => pins.pinCheckpoints(body));
  router.json(api.pinSession, ({ params, body }) => pins.pinSession(params.id, body ?? {}));
  router.json(api.unpinSession, ({ params }) => pins.unpinSession(params.id));
  router.json(api.putSessionTitle, ({ params, body }) => pins.setTitle(params.id, body.title));
  router.json(api.listPins, ({ query }) => listPins(core, query));
  router.json(api.listExpiring, ({ query }) => listExpiring(core, query));
  router.json(api.pinExpiring, ({ body }) => pins.pinExpiring(body ?? {}));
  router.json(api.getKeepRules, () => core.settings.get(KEEP_RULES));
  router.json(api.putKeepRules, ({ body }) => {
    core.settings.set(KEEP_RULES, body);
    return body;
  });
}
