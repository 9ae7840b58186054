import { useInfiniteQuery } from '@tanstack/react-query';
import { LoaderCircle, SearchX } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { type SearchQuery, search } from '../../../../shared/api/search.ts';
import { call } from '../../lib/api.ts';
import { queryClient } from '../../lib/query.ts';
import { Button } from '../../ui/controls/button.tsx';
import { EmptyState, ErrorNotice } from '../../ui/feedback/states.tsx';
import { COLUMN, HitList } from './hit-list.tsx';

/** How long the server searches before it sends what it has. */
const PAGE_MS = 100;

/** Hits as they are found. It goes on while the end of the list is in sight. */
export function ChangeResults({ query }: { query: Partial<SearchQuery> }): ReactNode {
  const { t } = useTranslation('find');
  const [isStopped, setStopped] = useState(false);
  const queryKey = [search.path, 'changes', query];
  const pages = useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam: cursor, signal }) =>
      call(search, { query: { ...query, in: 'changes', withinMs: PAGE_MS, cursor } }, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor ?? undefined,
    enabled: !isStopped,
    gcTime: 0,
  });
  const answers = pages.data?.pages ?? [];
  const hits = answers.flatMap(({ items }) => items);
  const uncompared = answers.reduce((sum, { uncomparedCount = 0 }) => sum + uncomparedCount, 0);
  const goesOn = !isStopped && hits.length === 0 && pages.hasNextPage && !pages.isError;
  useEffect(() => {
    if (goesOn && !pages.isFetching) void pages.fetchNextPage();
  }, [goesOn, pages]);
  const isSearching = pages.isFetching || goesOn;
  const isWhole = pages.isSuccess && !pages.hasNextPage;

  function toggle(): void {
    setStopped(!isStopped);
    if (!isStopped) void queryClient.cancelQueries({ queryKey });
  }

  return (
    <>
      <div className="shrink-0 px-5 pt-2">
        <div role="status" className={`${COLUMN} flex min-h-7 items-center gap-2 px-2.5 text-muted text-xs`}>
          {isSearching && <LoaderCircle className="animate-spin" />}
          <span className="flex-1">
            {t(isWhole ? 'search.changes.found' : 'search.changes.soFar', { count: hits.length })}
            {uncompared > 0 && ` · ${t('search.changes.uncompared', { count: uncompared })}`}
          </span>
          {(isSearching || (isStopped && !isWhole)) && (
            <Button size="sm" onClick={toggle}>
              {t(isStopped ? 'search.changes.goOn' : 'search.changes.stop')}
            </Button>
          )}
        </div>
        <ErrorNotice error={pages.error} />
      </div>
      {hits.length > 0 && <HitList hits={hits} pages={isStopped ? undefined : pages} />}
      {hits.length === 0 && isWhole && <EmptyState icon={SearchX} title={t('search.changes.nothing')} />}
    </>
  );
}
