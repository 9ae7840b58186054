import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { z } from 'zod';
import { Point } from '../../../../shared/api/compare.ts';
import { idParam, optionalParam } from '../../lib/search-params.ts';
import { rootRoute } from './root-route.ts';

export const filesRoute = createRoute({
  getParentRoute: () => rootRoute,
  path: '/files',
  validateSearch: z.object({
    q: optionalParam(z.string()),
    file: idParam,
    view: optionalParam(z.literal('blame')),
    version: optionalParam(Point),
    /** `nothing`, or the point of another version. Left out for the previous one. */
    against: optionalParam(z.string()),
  }),
  component: lazyRouteComponent(() => import('./files-page.tsx'), 'FilesPage'),
});
