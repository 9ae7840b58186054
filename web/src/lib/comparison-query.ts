import { compare, type Range, WORKSPACE_POINT } from '../../../shared/api/compare.ts';
import { HISTORY } from './common-queries.ts';
import { queryFor } from './query.ts';

/** No event says that the workspace has changed, so a comparison with it is always fetched again. */
export function comparisonQuery({ from, to }: Range) {
  const readsDisk = from === WORKSPACE_POINT || to === WORKSPACE_POINT || to.endsWith('@now');
  return { ...queryFor(compare, { query: { from, to } }, HISTORY), ...(readsDisk && { staleTime: 0 }) };
}
