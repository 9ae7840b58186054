import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { rootRoute } from './root-route.ts';

export const pinnedRoute = createRoute({
  getParentRoute: () => rootRoute,
  path: '/pinned',
  component: lazyRouteComponent(() => import('../../features/pins/pinned-screen.tsx'), 'PinnedScreen'),
});
