import { keepPreviousData, useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { useNavigate, useSearch } from '@tanstack/react-router';
import { Search, SearchX } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { useTranslation } from 'react-i18next';
import { search } from '../../../../shared/api/search.ts';
import { HISTORY, statusQuery, useSourcesInUse, workspacesQuery } from '../../lib/common-queries.ts';
import { pagesFor } from '../../lib/query.ts';
import { useDebounced } from '../../lib/use-debounced.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { Button } from '../../ui/controls/button.tsx';
import { Input } from '../../ui/controls/input.tsx';
import { SearchField } from '../../ui/controls/search-field.tsx';
import { Segmented } from '../../ui/controls/segmented.tsx';
import { Select } from '../../ui/controls/select.tsx';
import { EmptyState, Loaded } from '../../ui/feedback/states.tsx';
import { Page } from '../../ui/layout/page.tsx';
import { ChangeResults } from './change-results.tsx';
import { COLUMN, HitList } from './hit-list.tsx';

/** Local midnight, so many days after a `YYYY-MM-DD`. */
function midnightOf(day: string | undefined, laterDays = 0): number | undefined {
  if (day === undefined) return undefined;
  const date = new Date(`${day}T00:00`);
  return date.setDate(date.getDate() + laterDays);
}

function useSearchState() {
  const state = useSearch({ from: '/search' });
  const navigate = useNavigate({ from: '/search' });
  const set = (name: keyof typeof state, value: string) =>
    navigate({ search: (old) => ({ ...old, [name]: value || undefined }), replace: true });
  return [state, set] as const;
}

function Filters(): ReactNode {
  const { t } = useTranslation('find');
  const [state, set] = useSearchState();
  const shortPath = useShortPath();
  const sources = useSourcesInUse().map(({ source, label }) => ({ value: source, label }));
  const workspaces = (useQuery(workspacesQuery).data ?? []).map(({ id, path }) => ({
    value: id,
    label: shortPath(path),
  }));
  const choice = (name: 'source' | 'workspace', options: typeof sources) => (
    <Select
      aria-label={t(`search.filters.${name}`)}
      value={state[name] ?? ''}
      options={[{ value: '', label: t(`search.any.${name}`) }, ...options]}
      onChange={(value) => set(name, value)}
      className="max-w-52"
    />
  );
  const day = (name: 'since' | 'until') => (
    // biome-ignore lint/a11y/noLabelWithoutControl: Input renders the control
    <label className="ml-1 flex items-center gap-2 text-muted">
      {t(`search.filters.${name}`)}
      <Input
        type="date"
        max="9999-12-31"
        defaultValue={state[name]}
        onChange={(event) => set(name, event.target.value)}
      />
    </label>
  );
  return (
    <div className="flex flex-wrap items-center gap-2">
      <Segmented
        label={t('search.where')}
        value={state.in ?? 'history'}
        options={(['history', 'changes'] as const).map((value) => ({ value, label: t(`search.places.${value}`) }))}
        onChange={(value) => set('in', value === 'changes' ? value : '')}
      />
      {choice('source', sources)}
      {choice('workspace', workspaces)}
      <span className="flex flex-wrap gap-2">
        {day('since')}
        {day('until')}
      </span>
    </div>
  );
}

function useFilteredQuery() {
  const [{ q = '', source, workspace, since, until }] = useSearchState();
  return { q, source, workspaceId: workspace, sinceMs: midnightOf(since), untilMs: midnightOf(until, 1) };
}

/** Each search reads every version, so it waits for a pause in the typing. */
function SettledChangeResults(): ReactNode {
  const query = useFilteredQuery();
  const settled = { ...query, q: useDebounced(query.q) };
  return <ChangeResults key={JSON.stringify(settled)} query={settled} />;
}

function Results({ onClearFilters }: { onClearFilters(): void }): ReactNode {
  const { t } = useTranslation('find');
  const [{ source, workspace, since, until }] = useSearchState();
  const indexing = useQuery(statusQuery).data?.indexing;
  const query = useFilteredQuery();
  const hits = useInfiniteQuery({ ...pagesFor(search, { query }, HISTORY), placeholderData: keepPreviousData });
  const clear = (source || workspace || since || until) && (
    <Button onClick={onClearFilters}>{t('search.clearFilters')}</Button>
  );
  return (
    <Loaded query={hits}>
      {(items) =>
        items.length === 0 ? (
          <EmptyState icon={SearchX} title={t('search.nothing')} action={clear}>
            {t(indexing ? 'search.stillIndexing' : 'search.nothingHint')}
          </EmptyState>
        ) : (
          <HitList hits={items} pages={hits} />
        )
      }
    </Loaded>
  );
}

export function SearchScreen(): ReactNode {
  const { t } = useTranslation(['find', 'common']);
  const [{ q = '', in: place }, set] = useSearchState();
  const navigate = useNavigate({ from: '/search' });
  const results = useRef<HTMLDivElement>(null);
  const filters = useRef<HTMLDivElement>(null);
  function clearFilters(): void {
    // A date field is left to itself while it is typed in, since half a date has no value.
    for (const field of filters.current?.querySelectorAll('input') ?? []) field.value = '';
    void navigate({ search: { q, in: place }, replace: true });
  }
  return (
    <Page title={t('common:nav.search')} layout="fill">
      <search className="shrink-0 border-b px-5 py-3">
        <div className={`${COLUMN} space-y-2`}>
          <SearchField
            label={t(place ? 'search.changes.placeholder' : 'search.placeholder')}
            value={q}
            onChange={(text) => set('q', text)}
            results={results}
          />
          <div ref={filters}>
            <Filters />
          </div>
        </div>
      </search>
      <div ref={results} className="flex min-h-0 flex-1 flex-col">
        {q.trim() ? (
          place ? (
            <SettledChangeResults />
          ) : (
            <Results onClearFilters={clearFilters} />
          )
        ) : (
          <EmptyState icon={Search} title={t('search.start')}>
            {t(place ? 'search.changes.hint' : 'search.startHint')}
          </EmptyState>
        )}
      </div>
    </Page>
  );
}
