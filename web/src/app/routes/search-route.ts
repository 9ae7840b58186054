import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { z } from 'zod';
import { optionalParam } from '../../lib/search-params.ts';
import { rootRoute } from './root-route.ts';

export const searchRoute = createRoute({
  getParentRoute: () => rootRoute,
  path: '/search',
  validateSearch: z.object({ q: optionalParam(z.string()) }),
  component: lazyRouteComponent(() => import('../../features/search/search-screen.tsx'), 'SearchScreen'),
});
