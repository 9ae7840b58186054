import { getInterruptedRestore } from '../../../shared/api/restore.ts';
import type { Services } from '../../compose.ts';
import type { Router } from '../router.ts';

export function restoreRoutes(router: Router, { restore }: Services): void {
  router.json(getInterruptedRestore, async ({ params }) => ({ interrupted: await restore.interrupted(params.id) }));
}
