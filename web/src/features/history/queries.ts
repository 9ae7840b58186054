import { countCheckpoints, listCheckpoints, listSessions, type SessionQuery } from '../../../../shared/api/history.ts';
import { HISTORY } from '../../lib/common-queries.ts';
import { pagesFor, queryFor } from '../../lib/query.ts';
import type { StatusFilter } from './status-filter.ts';

export const countsQuery = queryFor(countCheckpoints, {}, HISTORY);

export const newestChangeQuery = queryFor(listCheckpoints, { query: { changed: true, limit: 1 } }, HISTORY);

export function overviewQuery(filter: StatusFilter | undefined) {
  const only = filter === 'pinned' ? { pinned: true } : { status: filter };
  return pagesFor(listCheckpoints, { query: { order: 'session', ...only } }, HISTORY);
}

export const sessionsQuery = (query: Partial<SessionQuery>) =>
  pagesFor(listSessions, { query: { merge: true, ...query } }, HISTORY);
