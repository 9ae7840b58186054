import * as api from '../../../shared/api/history.ts';
import type { Services } from '../../compose.ts';
import type { Router } from '../router.ts';

export function historyRoutes(router: Router, { history: { sessions, turns, contents }, checkpoints }: Services): void {
  router.json(api.listSessions, ({ query }) => sessions.list(query));
  router.json(api.getSession, ({ params }) => sessions.detail(params.id));
  router.json(api.listSessionCheckpoints, ({ params, query }) => checkpoints.timeline(params.id, query));
  router.json(api.listCheckpoints, ({ query }) => checkpoints.list(query));
  router.json(api.countCheckpoints, () => turns.counts());
  router.json(api.getCheckpoint, ({ params }) => checkpoints.detail(params.id));
  router.bytes(api.getContent, async ({ params }) => ({
    bytes: await contents.read(params.id),
    type: 'application/octet-stream',
  }));
}
