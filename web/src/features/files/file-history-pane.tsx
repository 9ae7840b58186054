import { useQuery } from '@tanstack/react-query';
import { useNavigate, useSearch } from '@tanstack/react-router';
import { FileCheck, SkipBack } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { type FileHistory, type FileVersion, getFileHistory } from '../../../../shared/api/files.ts';
import { fileKey } from '../../../../shared/file-key.ts';
import { HISTORY } from '../../lib/common-queries.ts';
import { queryFor } from '../../lib/query.ts';
import { useShortcut } from '../../lib/shortcuts.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { Button } from '../../ui/controls/button.tsx';
import { FilePath } from '../../ui/facts/file-path.tsx';
import { Badge } from '../../ui/feedback/badge.tsx';
import { EmptyState, Loaded } from '../../ui/feedback/states.tsx';
import { VirtualList } from '../../ui/layout/virtual-list.tsx';
import { VersionRow } from './version-row.tsx';
import { type VersionActions, VersionViewer } from './version-viewer.tsx';

/** These are shown while the older ones are read. */
const FIRST_TURNS = 20;

const keyOf = (version: FileVersion) => version.point;

function Versions({ history, versionActions }: { history: FileHistory; versionActions: VersionActions }): ReactNode {
  const { t } = useTranslation(['find', 'common']);
  const search = useSearch({ from: '/files' });
  const navigate = useNavigate({ from: '/files' });
  const shortPath = useShortPath();
  const { versions, workspace } = history;
  const file = fileKey(history.path);
  // Of a deleted file, what people come for is its last content.
  const selected =
    versions.find(({ point }) => point === search.version) ??
    versions.find(({ side, current }) => current && side.state === 'present') ??
    versions.find(({ side }) => side.state === 'present') ??
    versions[0];
  const position = selected ? versions.indexOf(selected) : 0;
  const select = (version: FileVersion | undefined) =>
    version && navigate({ search: { ...search, file, version: version.point }, replace: true });
  useShortcut({ keys: 'j', label: t('files.older'), group: 'screen' }, () => select(versions[position + 1]));
  useShortcut({ keys: 'k', label: t('files.newer'), group: 'screen' }, () => select(versions[position - 1]));

  if (!selected)
    return (
      <EmptyState icon={FileCheck} title={t('files.unchanged')}>
        {t('files.unchangedHint')}
      </EmptyState>
    );
  return (
    <div className="@container flex min-h-0 min-w-0 flex-1 flex-col">
      <header className="flex h-11 shrink-0 items-center gap-2.5 border-b pr-2 pl-4">
        <h2 className="flex min-w-0 font-semibold">
          <FilePath path={history.displayPath} />
        </h2>
        {history.onDisk.state === 'absent' && <Badge tone="danger">{t('common:changeKinds.deleted')}</Badge>}
        <span className="min-w-0 flex-1 truncate text-muted text-xs">
          {[
            history.isWhole ? t('files.versionCount', { count: versions.length }) : t('files.readingOlder'),
            workspace && shortPath(workspace),
          ]
            .filter(Boolean)
            .join(' · ')}
        </span>
        <Button
          icon={SkipBack}
          className="max-sm:hidden"
          busy={!history.isWhole}
          onClick={() => select(versions.at(-1))}
        >
          {t('files.origins.original')}
        </Button>
      </header>
      <div className="flex min-h-0 flex-1 flex-col @6xl:flex-row">
        <VirtualList
          label={t('files.versions')}
          items={versions}
          keyOf={keyOf}
          rowHeight={48}
          activeKey={selected.point}
          arrowKeys
          className="max-h-[32vh] shrink-0 border-b p-2 @6xl:max-h-none @6xl:w-96 @6xl:border-r @6xl:border-b-0"
        >
          {(version, index) => (
            <VersionRow
              file={file}
              version={version}
              number={history.isWhole ? versions.length - index : undefined}
              selected={version === selected}
            />
          )}
        </VirtualList>
        <VersionViewer history={history} version={selected} actions={versionActions} />
      </div>
    </div>
  );
}

export function FileHistoryPane({
  fileId,
  versionActions,
}: {
  fileId: string;
  versionActions: VersionActions;
}): ReactNode {
  const queryOf = (newest?: number) => ({
    ...queryFor(getFileHistory, { params: { id: fileId }, query: { newest } }, HISTORY),
    staleTime: 0,
  });
  const first = useQuery(queryOf(FIRST_TURNS));
  const isLong = first.data?.isWhole === false;
  const whole = useQuery({ ...queryOf(), enabled: isLong });
  const history = isLong && !whole.isPending ? whole : first;
  return <Loaded query={history}>{(data) => <Versions history={data} versionActions={versionActions} />}</Loaded>;
}
