import { createRouter, Link } from '@tanstack/react-router';
import { Compass } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { parseSearch, stringifySearch } from '../lib/search-params.ts';
import { buttonClass } from '../ui/controls/button.tsx';
import { EmptyState, ErrorState, LoadingState } from '../ui/feedback/states.tsx';
import { activityRoute } from './routes/activity-route.ts';
import { attemptsRoute, compareRoute } from './routes/compare-route.ts';
import { filesRoute } from './routes/files-route.ts';
import { historyRoutes } from './routes/history-routes.ts';
import { pinnedRoute } from './routes/pinned-route.ts';
import { rootRoute } from './routes/root-route.ts';
import { searchRoute } from './routes/search-route.ts';
import { settingsRoute } from './routes/settings-route.ts';
import { storageRoute } from './routes/storage-route.ts';
import { workspaceRoute } from './routes/workspace-route.ts';

function NotFound(): ReactNode {
  const { t } = useTranslation();
  const back = (
    <Link to="/" className={buttonClass()}>
      {t('shell.backToHistory')}
    </Link>
  );
  return <EmptyState icon={Compass} title={t('shell.notFound')} action={back} />;
}

export const router = createRouter({
  routeTree: rootRoute.addChildren([
    ...historyRoutes,
    workspaceRoute,
    filesRoute,
    compareRoute,
    attemptsRoute,
    searchRoute,
    pinnedRoute,
    storageRoute,
    activityRoute,
    settingsRoute,
  ]),
  parseSearch,
  stringifySearch,
  defaultPendingComponent: () => <LoadingState />,
  defaultPendingMinMs: 0,
  defaultErrorComponent: ({ error }) => <ErrorState error={error} onRetry={() => location.reload()} />,
  defaultNotFoundComponent: NotFound,
});

declare module '@tanstack/react-router' {
  interface Register {
    router: typeof router;
  }
}
