import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { loadLaterWords } from '../../lib/i18n.ts';
import { rootRoute } from './root-route.ts';

export const settingsRoute = createRoute({
  getParentRoute: () => rootRoute,
  path: '/settings',
  loader: loadLaterWords,
  component: lazyRouteComponent(() => import('./settings-page.tsx'), 'SettingsPage'),
});
