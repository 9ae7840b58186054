import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { z } from 'zod';
import { Point } from '../../../../shared/api/compare.ts';
import { idParam, optionalParam } from '../../lib/search-params.ts';
import { rootRoute } from './root-route.ts';

export const compareRoute = createRoute({
  getParentRoute: () => rootRoute,
  path: '/compare',
  validateSearch: z.object({ from: optionalParam(Point), to: optionalParam(Point), file: idParam }),
  component: lazyRouteComponent(() => import('./compare-pages.tsx'), 'ComparePage'),
});

/** `a` and `b` are the turns at which the two attempts are compared. */
export const attemptsRoute = createRoute({
  getParentRoute: () => rootRoute,
  path: '/attempts/$checkpointId',
  validateSearch: z.object({ a: idParam, b: idParam, file: idParam }),
  component: lazyRouteComponent(() => import('./compare-pages.tsx'), 'AttemptsPage'),
});
