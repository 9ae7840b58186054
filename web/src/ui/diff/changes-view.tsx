import { ChevronLeft, ChevronRight } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { useTranslation } from 'react-i18next';
import { fileKey } from '../../../../shared/file-key.ts';
import type { FileChange } from '../../../../shared/model.ts';
import { useShortcut } from '../../lib/shortcuts.ts';
import { IconButton } from '../controls/button.tsx';
import { fileToShow } from './change-facts.ts';
import { ChangedFiles } from './changed-files.tsx';
import { FileDiff, type FileDiffProps } from './file-diff.tsx';
import type { SideName } from './side-summary.tsx';
import { prefetchChange } from './text-diff.tsx';

interface ChangesViewProps<File> extends Pick<FileDiffProps, 'labels'> {
  files: File[];
  /** The `fileKey` of the file to show. Without one, the first that has lines to show. */
  selectedKey: string | undefined;
  onSelect(key: string): void;
  actions?(file: File): ReactNode;
  badge?(file: File): ReactNode;
  aboveSides?(file: File): ReactNode;
  sideActions?(file: File, side: SideName): ReactNode;
}

/** A list of changed files with the selected one's diff. It fills a flex parent, which must bound its height. */
export function ChangesView<File extends FileChange>({
  files,
  selectedKey,
  onSelect,
  labels,
  actions,
  sideActions,
  badge,
  aboveSides,
}: ChangesViewProps<File>): ReactNode {
  const { t } = useTranslation();
  const file = fileToShow(files, selectedKey);
  const index = file ? files.indexOf(file) : 0;
  const [previous, next] = [files[index - 1], files[index + 1]];

  const select = (target: FileChange | undefined) => target && onSelect(fileKey(target.path));
  useShortcut({ keys: ']', label: t('diff.nextFile'), group: 'screen' }, () => select(next));
  useShortcut({ keys: '[', label: t('diff.previousFile'), group: 'screen' }, () => select(previous));
  useEffect(() => [next, previous].forEach(prefetchChange), [next, previous]);

  if (!file) return null;
  return (
    <div className="@container flex min-h-0 min-w-0 flex-1">
      <div className="flex min-w-0 flex-1 flex-col @6xl:flex-row">
        <ChangedFiles
          files={files}
          selected={file}
          onSelect={select}
          badge={badge}
          className="max-h-[min(13.75rem,25vh)] shrink-0 border-b px-2 py-1.5 @6xl:max-h-none @6xl:w-80 @6xl:border-r @6xl:border-b-0"
        />
        <FileDiff
          change={file}
          upcoming={next}
          labels={labels}
          aboveSides={aboveSides?.(file)}
          sideActions={(side) => sideActions?.(file, side)}
          actions={
            <>
              {actions?.(file)}
              {files.length > 1 && (
                <>
                  <IconButton
                    icon={ChevronLeft}
                    label={t('diff.previousFile')}
                    keys="["
                    disabled={!previous}
                    onClick={() => select(previous)}
                  />
                  <span className="whitespace-nowrap text-muted text-xs tabular-nums">
                    {index + 1} / {files.length}
                  </span>
                  <IconButton
                    icon={ChevronRight}
                    label={t('diff.nextFile')}
                    keys="]"
                    disabled={!next}
                    onClick={() => select(next)}
                  />
                </>
              )}
              <span className="mx-1 h-4 border-l" />
            </>
          }
        />
      </div>
    </div>
  );
}
