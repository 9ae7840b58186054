import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { StorageSearch } from '../../features/storage/storage-search.ts';
import { rootRoute } from './root-route.ts';

export const storageRoute = createRoute({
  getParentRoute: () => rootRoute,
  path: '/storage',
  validateSearch: StorageSearch,
  component: lazyRouteComponent(() => import('../../features/storage/storage-screen.tsx'), 'StorageScreen'),
});
