import clsx from 'clsx';
import { ChevronDown, ChevronRight, EyeOff } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { FileChange } from '../../../../shared/model.ts';
import { formatNumber } from '../../lib/format.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { ChangeKindIcon } from '../../ui/diff/changed-files.tsx';
import { prefetchChange } from '../../ui/diff/text-diff.tsx';
import { LineCounts } from '../../ui/facts/line-counts.tsx';
import { VirtualList } from '../../ui/layout/virtual-list.tsx';
import { COUNTED_KINDS, countedKindOf, type KindCounts, type TreeRow } from './folder-tree.ts';

const ROW = 'flex h-7 w-full items-center gap-1.5 rounded-md pr-2 text-left -outline-offset-2';
const INDENT_PX = 14;

const keyOf = (row: TreeRow) => row.key;

export function KindCountList({ counts, spelled }: { counts: KindCounts; spelled?: boolean }): ReactNode {
  const { t } = useTranslation('find');
  return (
    <span
      className={clsx(
        'flex items-center text-muted text-xs tabular-nums',
        spelled ? 'flex-wrap gap-x-3 gap-y-1' : 'gap-1.5',
      )}
    >
      {COUNTED_KINDS.filter((kind) => counts[kind] > 0).map((kind) => (
        <span key={kind} className="flex items-center gap-1">
          <ChangeKindIcon kind={kind} />
          {spelled ? t(`compare.counts.${kind}`, { total: counts[kind] }) : formatNumber(counts[kind])}
        </span>
      ))}
    </span>
  );
}

interface FileTreeProps {
  rows: TreeRow[];
  selected: FileChange;
  onSelect(file: FileChange): void;
}

export function FileTree({ rows, selected, onSelect }: FileTreeProps): ReactNode {
  const { t } = useTranslation();
  const shortPath = useShortPath();
  const [closed, setClosed] = useState<Record<string, boolean>>({});

  function drawRow({ key, name, depth, file, counts }: TreeRow): ReactNode {
    const style = { paddingLeft: 8 + depth * INDENT_PX };
    if (!file) {
      const Chevron = closed[key] ? ChevronRight : ChevronDown;
      const toggle = () => setClosed({ ...closed, [key]: !closed[key] });
      return (
        <button
          type="button"
          aria-expanded={!closed[key]}
          onClick={toggle}
          style={style}
          className={clsx(ROW, 'hover:bg-subtle')}
        >
          <Chevron className="text-muted" />
          <span title={name} className="flex-1 truncate text-muted">
            {shortPath(name)}
          </span>
          <KindCountList counts={counts} />
        </button>
      );
    }
    const isSelected = file.path === selected.path;
    return (
      <button
        type="button"
        title={file.displayPath}
        aria-current={isSelected}
        onClick={() => onSelect(file)}
        onPointerEnter={() => prefetchChange(file)}
        style={style}
        className={clsx(ROW, isSelected ? 'bg-accent-soft' : 'hover:bg-subtle')}
      >
        <ChangeKindIcon kind={countedKindOf(file)} />
        <span className="truncate">{name}</span>
        {file.sensitive && <EyeOff className="size-3 text-muted" />}
        <span className="flex-1" />
        <LineCounts lines={file.lines} />
      </button>
    );
  }

  return (
    <VirtualList
      label={t('diff.changedFiles')}
      items={rows.filter(({ within }) => !within.some((key) => closed[key]))}
      keyOf={keyOf}
      rowHeight={28}
      activeKey={selected.path}
      arrowKeys
      className="min-h-0 flex-1 p-2"
    >
      {drawRow}
    </VirtualList>
  );
}
