import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { z } from 'zod';
import { idParam, optionalParam } from '../../lib/search-params.ts';
import { rootRoute } from './root-route.ts';

export const filesRoute = createRoute({
  getParentRoute: () => rootRoute,
  path: '/files',
  validateSearch: z.object({ q: optionalParam(z.string()), file: idParam }),
  component: lazyRouteComponent(() => import('../../features/files/files-screen.tsx'), 'FilesScreen'),
});
