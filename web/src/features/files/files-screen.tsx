import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import clsx from 'clsx';
import { FileSearch } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { useTranslation } from 'react-i18next';
import { type ListedFile, listFiles } from '../../../../shared/api/files.ts';
import { HISTORY } from '../../lib/common-queries.ts';
import { pagesFor } from '../../lib/query.ts';
import { useDebounced } from '../../lib/use-debounced.ts';
import { SearchField } from '../../ui/controls/search-field.tsx';
import { FoundFile } from '../../ui/facts/found-file.tsx';
import { EmptyState, Loaded } from '../../ui/feedback/states.tsx';
import { Page } from '../../ui/layout/page.tsx';
import { VirtualList } from '../../ui/layout/virtual-list.tsx';
import { FileHistoryPane } from './file-history-pane.tsx';
import type { VersionActions } from './version-viewer.tsx';

const keyOf = (file: ListedFile) => file.id;

export function FilesScreen({ versionActions }: { versionActions: VersionActions }): ReactNode {
  const { t } = useTranslation(['find', 'common']);
  const { q, file: chosenId, view } = useSearch({ from: '/files' });
  const navigate = useNavigate({ from: '/files' });
  const results = useRef<HTMLDivElement>(null);
  const files = useInfiniteQuery({
    ...pagesFor(listFiles, { query: { q } }, HISTORY),
    placeholderData: keepPreviousData,
    staleTime: 0,
  });

  const bestMatchId = files.data?.[0]?.id;
  // A file on show stays until the typing pauses; an empty pane has nothing to wait for.
  const settledMatchId = useDebounced(bestMatchId);
  const fileId = chosenId ?? settledMatchId ?? bestMatchId;

  const row = (file: ListedFile) => (
    <Link
      from="/files"
      search={{ q, view, file: file.id }}
      title={file.path}
      className={clsx(
        'flex gap-2 rounded-md px-2 py-1.5 -outline-offset-2',
        file.id === fileId ? 'bg-accent-soft' : 'hover:bg-subtle',
      )}
    >
      <FoundFile file={file} />
    </Link>
  );
  const list = (items: ListedFile[]) =>
    items.length === 0 ? (
      <EmptyState icon={FileSearch} title={t(q ? 'files.noMatch' : 'files.none')}>
        {t('files.noMatchHint')}
      </EmptyState>
    ) : (
      <VirtualList
        label={t('common:nav.files')}
        items={items}
        keyOf={keyOf}
        rowHeight={48}
        activeKey={fileId}
        pages={files}
        arrowKeys
        className="min-h-0 flex-1 px-2 pb-2"
      >
        {row}
      </VirtualList>
    );

  return (
    <Page title={t('common:nav.files')} description={t('files.description')} layout="fill">
      <div className="panes">
        <div ref={results} className="list-pane sm:w-60 wide:w-68">
          <SearchField
            label={t('files.placeholder')}
            value={q ?? ''}
            onChange={(text) => navigate({ search: { q: text || undefined, view }, replace: true })}
            results={results}
            className="m-2 shrink-0"
          />
          <Loaded query={files}>{list}</Loaded>
        </div>
        {fileId && <FileHistoryPane key={fileId} fileId={fileId} versionActions={versionActions} />}
      </div>
    </Page>
  );
}
