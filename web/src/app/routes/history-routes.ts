import { createRoute, redirect } from '@tanstack/react-router';
import { z } from 'zod';
import { CheckpointStatus } from '../../../../shared/model.ts';
import { checkpointQuery } from '../../lib/common-queries.ts';
import { queryClient } from '../../lib/query.ts';
import { idParam, optionalParam } from '../../lib/search-params.ts';
import { rootRoute } from './root-route.ts';

const getParentRoute = () => rootRoute;
const status = optionalParam(z.enum([...CheckpointStatus.options, 'pinned']));

export const historyRoutes = [
  createRoute({ getParentRoute, path: '/' }),
  createRoute({ getParentRoute, path: '/history', validateSearch: z.object({ status }) }),
  createRoute({
    getParentRoute,
    path: '/sessions/$sessionId',
    validateSearch: z.object({ checkpoint: idParam, file: idParam, status }),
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
