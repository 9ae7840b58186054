import clsx from 'clsx';
import { EyeOff, SquareArrowRight, SquareDashed, SquareDot, SquareMinus, SquarePlus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { FileChange } from '../../../../shared/model.ts';
import { CertaintyBadge } from '../facts/certainty-badge.tsx';
import { FilePath } from '../facts/file-path.tsx';
import { LineCounts } from '../facts/line-counts.tsx';
import { Badge } from '../feedback/badge.tsx';
import { VirtualList } from '../layout/virtual-list.tsx';
import { type ChangeKind, kindOf, weakestSide } from './change-facts.ts';
import { prefetchChange } from './text-diff.tsx';

const KINDS = {
  added: { Icon: SquarePlus, colour: 'text-added' },
  deleted: { Icon: SquareMinus, colour: 'text-danger' },
  renamed: { Icon: SquareArrowRight, colour: 'text-muted' },
  modified: { Icon: SquareDot, colour: 'text-muted' },
  unknown: { Icon: SquareDashed, colour: 'text-muted' },
};

export function ChangeKindIcon({ kind }: { kind: ChangeKind }): ReactNode {
  const { t } = useTranslation();
  const { Icon, colour } = KINDS[kind];
  return (
    <span role="img" aria-label={t(`changeKinds.${kind}`)} title={t(`changeKinds.${kind}`)} className={colour}>
      <Icon />
    </span>
  );
}

interface ChangedFilesProps<File> {
  files: File[];
  badge?(file: File): ReactNode;
  selected: FileChange | undefined;
  onSelect(file: FileChange): void;
  /** Must bound the height. */
  className?: string;
}

export function ChangedFiles<File extends FileChange>({
  files,
  selected,
  onSelect,
  badge,
  className,
}: ChangedFilesProps<File>): ReactNode {
  const { t } = useTranslation();
  return (
    <VirtualList
      label={t('diff.changedFiles')}
      items={files}
      keyOf={({ path }) => path}
      rowHeight={28}
      arrowKeys
      activeKey={selected?.path}
      className={className}
    >
      {(file, index) => {
        const weakest = weakestSide(file);
        const isSelected = file.path === selected?.path;
        const isUnclaimed = file.changedBy === 'unknown';
        const beginsUnclaimed = isUnclaimed && files[index - 1] && files[index - 1]?.changedBy !== 'unknown';
        return (
          <button
            type="button"
            aria-current={isSelected}
            onClick={() => onSelect(file)}
            onPointerEnter={() => prefetchChange(file)}
            className={clsx(
              'flex h-7 w-full items-center gap-2 rounded-md px-2 text-left -outline-offset-2',
              isSelected ? 'bg-accent-soft' : 'hover:bg-subtle',
              isUnclaimed && 'text-muted',
              beginsUnclaimed && 'rounded-t-none border-t border-dashed',
            )}
          >
            <ChangeKindIcon kind={kindOf(file)} />
            <FilePath path={file.displayPath} />
            {file.sensitive && <EyeOff className="size-3 text-muted" />}
            <span className="flex-1" />
            {badge?.(file)}
            {file.changedBy && (
              <Badge title={isUnclaimed ? t('changedBy.unknownHint') : undefined}>
                {t(`changedBy.${file.changedBy}`)}
              </Badge>
            )}
            {weakest && <CertaintyBadge side={weakest} />}
            <LineCounts lines={file.lines} />
          </button>
        );
      }}
    </VirtualList>
  );
}
