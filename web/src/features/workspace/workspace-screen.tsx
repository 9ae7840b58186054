import { useQuery } from '@tanstack/react-query';
import { useNavigate, useSearch } from '@tanstack/react-router';
import { FolderOpen } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { useTranslation } from 'react-i18next';
import type { Range } from '../../../../shared/api/compare.ts';
import type { Workspace } from '../../../../shared/api/history.ts';
import { getReview } from '../../../../shared/api/workspace.ts';
import { HISTORY, workspacesQuery } from '../../lib/common-queries.ts';
import { queryFor } from '../../lib/query.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { Select } from '../../ui/controls/select.tsx';
import { ProtectionLink } from '../../ui/feedback/protection-link.tsx';
import { EmptyState, Loaded } from '../../ui/feedback/states.tsx';
import { Page } from '../../ui/layout/page.tsx';
import { ReviewView } from './review-view.tsx';
import { SpanPicker, useSpan } from './span.tsx';

const from = '/workspace';

interface WorkspaceSlots {
  exportButton(range: Range): ReactNode;
  /** To how it was before that turn. */
  onRestoreFile(checkpointId: string, path: string): void;
  onTakeBack(checkpointId: string, workspaceId: string): void;
}

function Chosen({
  workspace: { id, path },
  all,
  ...slots
}: WorkspaceSlots & { workspace: Workspace; all: Workspace[] }): ReactNode {
  const { t } = useTranslation(['workspace', 'common']);
  const search = useSearch({ from });
  const navigate = useNavigate({ from });
  const shortPath = useShortPath();
  // No event says that a file was edited by hand, or committed.
  const review = useQuery({ ...queryFor(getReview, { params: { id }, query: useSpan() }, HISTORY), staleTime: 0 });
  // Once in the address, the choice holds still when an agent works elsewhere.
  useEffect(() => {
    if (search.id !== id) void navigate({ search: (old) => ({ ...old, id }), replace: true });
  }, [search.id, id, navigate]);
  return (
    <Page
      title={t('common:nav.workspace')}
      description={t('description')}
      actions={review.data?.files[0] && slots.exportButton(review.data.range)}
      layout="fill"
    >
      <div className="flex shrink-0 flex-wrap items-center gap-2 border-b px-4 py-2">
        <Select
          aria-label={t('common:nav.workspace')}
          value={id}
          options={all.map((each) => ({ value: each.id, label: shortPath(each.path) }))}
          onChange={(chosen) => navigate({ search: { ...search, id: chosen, file: undefined } })}
          className="max-w-80"
        />
        <SpanPicker />
        <span className="ml-auto text-muted text-xs">
          <ProtectionLink path={path} />
        </span>
      </div>
      <Loaded query={review}>
        {(data) => (
          <ReviewView
            review={data}
            onRestoreFile={slots.onRestoreFile}
            onTakeBack={(checkpointId) => slots.onTakeBack(checkpointId, id)}
          />
        )}
      </Loaded>
    </Page>
  );
}

export function WorkspaceScreen(slots: WorkspaceSlots): ReactNode {
  const { t } = useTranslation(['workspace', 'common']);
  const { id } = useSearch({ from });
  return (
    <Loaded query={useQuery(workspacesQuery)}>
      {(workspaces) => {
        const all = workspaces.filter(({ sessionCount }) => sessionCount > 0);
        const workspace = all.find((each) => each.id === id) ?? all[0];
        if (workspace) return <Chosen {...slots} workspace={workspace} all={all} />;
        return (
          <Page title={t('common:nav.workspace')} layout="fill">
            <EmptyState icon={FolderOpen} title={t('none')} />
          </Page>
        );
      }}
    </Loaded>
  );
}
