import { compare, getAttempts, listBranchPoints, rangeOver } from '../../../shared/api/compare.ts';
import { getExport, getPatch } from '../../../shared/api/export.ts';
import { getFileHistory, listFiles } from '../../../shared/api/files.ts';
import { search } from '../../../shared/api/search.ts';
import type { Services } from '../../compose.ts';
import { pagedArray } from '../../services/paging.ts';
import type { Router } from '../router.ts';

export function findRoutes(router: Router, { find }: Services): void {
  router.json(search, ({ query }) => find.search.find(query));
  router.json(listFiles, ({ query }) => find.files.list(query));
  router.json(getFileHistory, ({ params }) => find.files.history(params.id));
  router.json(compare, ({ query }) => find.comparisons.compare(query));
  router.json(listBranchPoints, async ({ params, query }) =>
    pagedArray(query, await find.attempts.branchPoints(params.id)),
  );
  router.json(getAttempts, ({ params }) => find.attempts.attempts(params.id));
  router.bytes(getPatch, ({ params, query }) =>
    find.downloads.build({ ...query, ...rangeOver(params.id), format: 'patch' }),
  );
  router.bytes(getExport, ({ query }) => find.downloads.build(query));
}
