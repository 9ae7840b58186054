import { createRootRoute, retainSearchParams } from '@tanstack/react-router';
import { z } from 'zod';
import { STATE_FILTERS } from '../../features/history/session-filters.tsx';
import { optionalParam } from '../../lib/search-params.ts';
import { Shell } from '../shell.tsx';

export const rootRoute = createRootRoute({
  // The list of sessions stands beside every screen, so its filters go along with every link.
  validateSearch: z.object({
    listSource: optionalParam(z.string().regex(/^[\w-]{1,64}$/)),
    listState: optionalParam(z.enum(STATE_FILTERS)),
  }),
  search: { middlewares: [retainSearchParams(['listSource', 'listState'])] },
  component: Shell,
});
