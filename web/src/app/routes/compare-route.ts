import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { z } from 'zod';
import { idParam, optionalParam } from '../../lib/search-params.ts';
import { rootRoute } from './root-route.ts';

export const compareRoute = createRoute({
  getParentRoute: () => rootRoute,
  path: '/compare',
  validateSearch: z.object({ from: optionalParam(z.string()), to: optionalParam(z.string()), file: idParam }),
  component: lazyRouteComponent(() => import('../../features/compare/compare-screen.tsx'), 'CompareScreen'),
});
