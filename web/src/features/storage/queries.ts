import { getRetention } from '../../../../shared/api/retention.ts';
import { getStorage } from '../../../../shared/api/storage.ts';
import { type Freshness, queryFor } from '../../lib/query.ts';

/** For anything that comes from the last measurement. */
export const MEASURED: Freshness = { topics: ['storage', 'operations'] };

export const summaryQuery = queryFor(getStorage, {}, { topics: ['storage', 'settings'] });

export const policyQuery = queryFor(getRetention, {}, { topics: ['settings'] });
