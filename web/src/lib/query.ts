import { infiniteQueryOptions, QueryClient, queryOptions, useMutation } from '@tanstack/react-query';
import type { CallOf, Endpoint, Page, ResponseOf } from '../../../shared/api/endpoint.ts';
import type { ServerEvent } from '../../../shared/api/status.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { call } from './api.ts';

export type Topic = Exclude<ServerEvent['topic'], 'progress'>;

/** Which server events make a query stale. With `sessionId`, history events about other sessions do not. */
export type Freshness = { topics: Topic[]; sessionId?: string };

declare module '@tanstack/react-query' {
  interface Register {
    queryMeta: Freshness;
  }
}

// The server is local, so the browser's idea of being offline does not apply, and its events replace polling.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { networkMode: 'always', staleTime: Number.POSITIVE_INFINITY, retry: false },
    mutations: { networkMode: 'always' },
  },
});

type PageFrom<E extends Endpoint> = Page<ItemOf<E>>;
type ItemOf<E extends Endpoint> = ResponseOf<E> extends Page<infer Item> ? Item : never;

function callPage<E extends Endpoint>(endpoint: E, request: CallOf<E>, paging: object, signal: AbortSignal) {
  const query = { ...request.query, ...paging } as CallOf<E>['query'];
  return call(endpoint, { ...request, query }, signal) as Promise<unknown> as Promise<PageFrom<E>>;
}

/** One answer, for `useQuery`. */
export function queryFor<E extends Endpoint>(endpoint: E, request: CallOf<E>, meta: Freshness) {
  return queryOptions({
    queryKey: [endpoint.path, request],
    queryFn: ({ signal }) => call(endpoint, request, signal),
    meta,
  });
}

/** A list that grows as it is scrolled, for `useInfiniteQuery`. Its data is the items so far. */
export function pagesFor<E extends Endpoint>(endpoint: E, request: CallOf<E>, meta: Freshness) {
  return infiniteQueryOptions({
    queryKey: [endpoint.path, request, 'pages'],
    queryFn: ({ pageParam, signal }) => callPage(endpoint, request, { cursor: pageParam }, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor ?? undefined,
    select: flattenPages<E>,
    meta,
  });
}

function flattenPages<E extends Endpoint>(data: { pages: PageFrom<E>[] }): ItemOf<E>[] {
  return data.pages.flatMap((page) => page.items);
}

/** Every item of a list, for `useQuery`. */
export function allItemsFor<E extends Endpoint>(endpoint: E, request: CallOf<E>, meta: Freshness) {
  return queryOptions({
    queryKey: [endpoint.path, request, 'all'],
    queryFn: async ({ signal }) => {
      const pages: PageFrom<E>[] = [];
      let cursor: string | undefined;
      do {
        const page = await callPage(endpoint, request, { cursor, limit: LIMITS.pageSize }, signal);
        pages.push(page);
        cursor = page.nextCursor ?? undefined;
      } while (cursor);
      return flattenPages<E>({ pages });
    },
    meta,
  });
}

export function invalidateTopics(topics: Topic[]): Promise<void> {
  return queryClient.invalidateQueries({
    predicate: (query) => topics.some((topic) => query.meta?.topics.includes(topic)),
  });
}

/** A mutation that stays pending until the queries of `topics` show its result. */
export function useAction<E extends Endpoint>(endpoint: E, topics: Topic[] = []) {
  return useMutation({
    mutationFn: (request: CallOf<E>) => call(endpoint, request),
    onSuccess: () => invalidateTopics(topics),
  });
}
