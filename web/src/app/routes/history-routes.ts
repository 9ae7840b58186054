import { createRoute, lazyRouteComponent, redirect } from '@tanstack/react-router';
import { z } from 'zod';
import { StartScreen } from '../../features/history/start-screen.tsx';
import { STATUS_FILTERS } from '../../features/history/status-filter.ts';
import { checkpointQuery, sessionCheckpointsQuery, sessionQuery } from '../../lib/common-queries.ts';
import { queryClient } from '../../lib/query.ts';
import { idParam, optionalParam } from '../../lib/search-params.ts';
import { monacoQuery } from '../../ui/diff/monaco-query.ts';
import { rootRoute } from './root-route.ts';
import { SessionPage } from './session-page.tsx';

const getParentRoute = () => rootRoute;
const status = optionalParam(z.enum(STATUS_FILTERS));

export const historyRoutes = [
  createRoute({ getParentRoute, path: '/', component: StartScreen }),
  createRoute({
    getParentRoute,
    path: '/history',
    validateSearch: z.object({ status }),
    component: lazyRouteComponent(() => import('../../features/history/overview-screen.tsx'), 'OverviewScreen'),
  }),
  createRoute({
    getParentRoute,
    path: '/sessions/$sessionId',
    validateSearch: z.object({ checkpoint: idParam, file: idParam, status }),
    // Everything starts at once, rather than each thing when the one before it has rendered.
    beforeLoad: ({ params: { sessionId } }) => {
      void queryClient.prefetchQuery(sessionQuery(sessionId));
      void queryClient.prefetchQuery(sessionCheckpointsQuery(sessionId));
      void queryClient.prefetchQuery(monacoQuery);
    },
    component: SessionPage,
  }),
  createRoute({
    getParentRoute,
    path: '/checkpoints/$checkpointId',
    validateSearch: z.object({ file: idParam }),
    beforeLoad: async ({ params, search }) => {
      const { id, sessionId } = await queryClient.ensureQueryData(checkpointQuery(params.checkpointId));
      throw redirect({
        to: '/sessions/$sessionId',
        params: { sessionId },
        search: { checkpoint: id, file: search.file },
        replace: true,
      });
    },
  }),
] as const;
