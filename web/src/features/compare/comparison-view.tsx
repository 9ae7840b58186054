import { useQuery } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { Equal, FileClock } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { useTranslation } from 'react-i18next';
import type { Comparison, Range } from '../../../../shared/api/compare.ts';
import { fileKey } from '../../../../shared/file-key.ts';
import type { FileChange } from '../../../../shared/model.ts';
import { comparisonQuery } from '../../lib/comparison-query.ts';
import { turnList } from '../../lib/format.ts';
import { toFileHistory } from '../../lib/links.ts';
import { useShortcut } from '../../lib/shortcuts.ts';
import { IconButton } from '../../ui/controls/button.tsx';
import { fileToShow, totalLines } from '../../ui/diff/change-facts.ts';
import { FileDiff, type FileDiffProps } from '../../ui/diff/file-diff.tsx';
import { LineCounts } from '../../ui/facts/line-counts.tsx';
import { GapsNotice } from '../../ui/feedback/gaps-notice.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';
import { EmptyState, Loaded } from '../../ui/feedback/states.tsx';
import { FileTree, KindCountList } from './file-tree.tsx';
import { countKinds, treeRows } from './folder-tree.ts';

interface ViewProps extends Pick<FileDiffProps, 'labels'> {
  /** The `fileKey` of the file to show. */
  selectedKey: string | undefined;
  onSelect(key: string): void;
}

function Changes({ comparison, selectedKey, onSelect, labels }: ViewProps & { comparison: Comparison }): ReactNode {
  const { t } = useTranslation(['find', 'common']);
  const navigate = useNavigate();
  const rows = useMemo(() => treeRows(comparison.files), [comparison]);
  const files = useMemo(() => rows.flatMap(({ file }) => file ?? []), [rows]);
  const file = fileToShow(files, selectedKey);
  const select = (target: FileChange | undefined) => target && onSelect(fileKey(target.path));
  const step = (by: number) => () => file && select(files[files.indexOf(file) + by]);
  useShortcut({ keys: ']', label: t('common:diff.nextFile'), group: 'screen' }, step(1));
  useShortcut({ keys: '[', label: t('common:diff.previousFile'), group: 'screen' }, step(-1));

  if (!file)
    return (
      <EmptyState icon={Equal} title={t('compare.same')}>
        {t('compare.sameHint')}
      </EmptyState>
    );
  return (
    <div className="panes">
      <div className="list-pane sm:w-60 wide:w-72">
        <div className="shrink-0 space-y-1 border-b px-4 py-2.5">
          <div className="flex items-center justify-between font-medium">
            {t('common:count.files', { count: files.length })}
            <LineCounts lines={totalLines(files)} />
          </div>
          <KindCountList counts={countKinds(files)} spelled />
        </div>
        <FileTree rows={rows} selected={file} onSelect={select} />
      </div>
      <FileDiff
        change={file}
        upcoming={files[files.indexOf(file) + 1]}
        labels={labels}
        actions={
          <IconButton icon={FileClock} label={t('files.history')} onClick={() => navigate(toFileHistory(file.path))} />
        }
      />
    </div>
  );
}

/** A folder tree of what differs between two points, and the diff of one file. */
export function ComparisonView({ range, ...view }: ViewProps & { range: Range }): ReactNode {
  const { t } = useTranslation('find');
  return (
    <Loaded query={useQuery(comparisonQuery(range))}>
      {(comparison) => (
        <>
          {comparison.rewoundTurnCount > 0 && (
            <Notice banner>{t('compare.rewound', { count: comparison.rewoundTurnCount })}</Notice>
          )}
          {comparison.undoneTurns.length > 0 && (
            <Notice banner>{t('compare.undone', { turns: turnList(comparison.undoneTurns) })}</Notice>
          )}
          <GapsNotice banner gaps={comparison.gaps} />
          <Changes comparison={comparison} {...view} />
        </>
      )}
    </Loaded>
  );
}
