import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { z } from 'zod';
import { idParam, optionalParam } from '../../lib/search-params.ts';
import { rootRoute } from './root-route.ts';

const day = optionalParam(z.iso.date());

export const searchRoute = createRoute({
  getParentRoute: () => rootRoute,
  path: '/search',
  validateSearch: z.object({
    q: optionalParam(z.string()),
    in: optionalParam(z.literal('changes')),
    source: optionalParam(z.string()),
    workspace: idParam,
    since: day,
    until: day,
  }),
  component: lazyRouteComponent(() => import('../../features/search/search-screen.tsx'), 'SearchScreen'),
});
