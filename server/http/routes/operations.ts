import type { Services } from '../../compose.ts';
import type { Router } from '../router.ts';

export function operationsRoutes(_router: Router, _services: Services): void {}
