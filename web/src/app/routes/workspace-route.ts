import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { z } from 'zod';
import { idParam, optionalParam } from '../../lib/search-params.ts';
import { rootRoute } from './root-route.ts';

const minute = optionalParam(z.string().regex(/^\d{4}-\d\d-\d\dT\d\d:\d\d$/));

export const workspaceRoute = createRoute({
  getParentRoute: () => rootRoute,
  path: '/workspace',
  validateSearch: z.object({
    id: idParam,
    /** Left out for today. */
    span: optionalParam(z.enum(['commit', 'range'])),
    since: minute,
    until: minute,
    only: optionalParam(z.enum(['deleted', 'unexplained'])),
    file: idParam,
  }),
  component: lazyRouteComponent(() => import('./workspace-page.tsx'), 'WorkspacePage'),
});
