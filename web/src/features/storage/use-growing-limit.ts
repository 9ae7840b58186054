import { useState } from 'react';
import { LIMITS } from '../../../../shared/limits.ts';

/** For a list whose answer also carries totals, and so is fetched whole each time that it grows. */
export function useGrowingLimit(first: number) {
  const [limit, setLimit] = useState(first);
  return { limit, canGrow: limit < LIMITS.pageSize, grow: () => setLimit(Math.min(LIMITS.pageSize, limit * 4)) };
}
