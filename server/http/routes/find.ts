import {
  compare,
  getAttempts,
  listBranchPoints,
  listRewound,
  putAttemptNote,
  rangeOver,
} from '../../../shared/api/compare.ts';
import { getExport, getPatch } from '../../../shared/api/export.ts';
import { getBlame, getFileHistory, listFiles } from '../../../shared/api/files.ts';
import { search as searchRoute } from '../../../shared/api/search.ts';
import type { Services } from '../../compose.ts';
import { pagedArray } from '../../services/paging.ts';
import type { Router } from '../router.ts';

export function findRoutes(router: Router, services: Services): void {
  const { search, changeSearch, blames, files, comparisons, attempts, downloads, history, userData, events } = services;
  router.json(searchRoute, ({ query, signal }) =>
    query.in === 'changes' ? changeSearch.find(query, signal) : search.find(query),
  );
  router.json(getBlame, ({ query, signal }) => blames.of(query.path, query.at, signal));
  router.json(listFiles, ({ query }) => files.list(query));
  router.json(getFileHistory, ({ params, query, signal }) => files.of(params.id, query.newest, signal));
  router.json(compare, ({ query, signal }) => comparisons.compare(query, signal));
  router.json(listBranchPoints, async ({ params, query }) => pagedArray(query, await attempts.branchPoints(params.id)));
  router.json(listRewound, async ({ params, query }) => pagedArray(query, await attempts.rewound(params.id)));
  router.json(getAttempts, ({ params }) => attempts.attempts(params.id));
  router.json(putAttemptNote, ({ params, body }) => {
    userData.setNote(history.turns.get(params.id).id, body.note);
    events.emit({ topic: 'operations' });
    return body;
  });
  router.bytes(getPatch, ({ params, query }) =>
    downloads.build({ ...query, ...rangeOver(params.id), format: 'patch' }),
  );
  router.bytes(getExport, ({ query }) => downloads.build(query));
}
