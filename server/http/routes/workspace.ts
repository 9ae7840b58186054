import * as api from '../../../shared/api/workspace.ts';
import type { Services } from '../../compose.ts';
import { resolveName } from '../../services/history/names.ts';
import type { Router } from '../router.ts';

export function workspaceRoutes(router: Router, { history, checkpoints, reviews, projects }: Services): void {
  router.json(api.findWorkspace, ({ query }) => history.workspaces.holding(query.path));
  router.json(api.listWorkspaceCheckpoints, ({ params, query }) => checkpoints.inWorkspace(params.id, query));
  router.json(api.getReview, ({ params, query, signal }) => reviews.of(params.id, query, signal));
  router.json(api.getProject, ({ params, query }) => projects.describe(query.workspaceId, params.id, query.side));
  router.json(api.resolveName, ({ query }) => resolveName(history, query));
}
