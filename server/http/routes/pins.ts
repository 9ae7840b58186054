import * as api from '../../../shared/api/pins.ts';
import type { Services } from '../../compose.ts';
import { KEEP_RULES } from '../../services/pins/pins.ts';
import type { Router } from '../router.ts';

export function pinsRoutes(router: Router, { pins, history, userData, indexer, settings, upkeep }: Services): void {
  router.json(api.pinCheckpoint, ({ params, body }) => pins.pinCheckpoint(params.id, body ?? {}));
  router.json(api.unpinCheckpoint, ({ params }) => pins.unpinCheckpoint(params.id));
  router.json(api.pinCheckpoints, ({ body }) => pins.pinCheckpoints(body));
  router.json(api.pinSession, ({ params, body }) => pins.pinSession(params.id, body ?? {}));
  router.json(api.unpinSession, ({ params }) => pins.unpinSession(params.id));
  router.json(api.putSessionTitle, ({ params, body }) => {
    userData.setTitle(history.sessions.get(params.id).id, body.title);
    indexer.applyUserData([params.id]);
    return history.sessions.view(params.id);
  });
  router.json(api.listPins, ({ query }) => pins.list(query));
  router.json(api.listExpiring, ({ query }) => pins.listExpiring(query));
  router.json(api.pinExpiring, ({ body }) => pins.pinExpiring(body ?? {}));
  router.json(api.getKeepRules, () => settings.get(KEEP_RULES));
  router.json(api.putKeepRules, ({ body }) => {
    settings.set(KEEP_RULES, body);
    upkeep.rulesChanged();
    return body;
  });
}
