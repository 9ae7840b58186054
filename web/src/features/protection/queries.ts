import { getProtection } from '../../../../shared/api/protection.ts';
import { queryFor } from '../../lib/query.ts';

export const protectionQuery = queryFor(getProtection, {}, { topics: ['history', 'operations', 'settings'] });
