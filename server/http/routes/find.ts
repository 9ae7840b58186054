import { search } from '../../../shared/api/search.ts';
import type { Services } from '../../compose.ts';
import type { Router } from '../router.ts';

export function findRoutes(router: Router, { find }: Services): void {
  router.json(search, ({ query }) => find.search.find(query));
}
