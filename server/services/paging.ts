import type { Page, PageQuery } from '../../shared/api/endpoint.ts';
import { RewindowError } from '../../shared/errors.ts';

export interface Window {
  offset: number;
  limit: number;
}

/** `read` is asked for one row more than the page holds, which tells whether another page follows. */
export function paged<Row>({ cursor = '0', limit }: PageQuery, read: (window: Window) => Row[]): Page<Row> {
  if (!/^\d{1,15}$/.test(cursor)) throw new RewindowError('bad_request', 'The cursor is not one that this list gave.');
  const offset = Number(cursor);
  const rows = read({ offset, limit: limit + 1 });
  return { items: rows.slice(0, limit), nextCursor: rows.length > limit ? String(offset + limit) : null };
}

export function pagedArray<Row>(query: PageQuery, rows: readonly Row[]): Page<Row> {
  return paged(query, ({ offset, limit }) => rows.slice(offset, offset + limit));
}
