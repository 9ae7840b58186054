import clsx from 'clsx';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { RestoreFile } from '../../../../shared/api/restore.ts';
import { useShortcut } from '../../lib/shortcuts.ts';
import { Checkbox } from '../../ui/controls/toggles.tsx';
import { CertaintyBadge } from '../../ui/facts/certainty-badge.tsx';
import { FilePath } from '../../ui/facts/file-path.tsx';
import { LineCounts } from '../../ui/facts/line-counts.tsx';
import { Badge, type Tone } from '../../ui/feedback/badge.tsx';
import { VirtualList } from '../../ui/layout/virtual-list.tsx';
import { type ChoiceProps, canTick, isTicked, tick } from './choices.ts';

const TONES: Partial<Record<RestoreFile['action'], Tone>> = { create: 'success', delete: 'danger' };

function Outcome({ file }: { file: RestoreFile }): ReactNode {
  const { t } = useTranslation('restore');
  const { action, blocked, chosen, conflict, skipReason } = file;
  if (blocked) return <Badge tone="warn">{t(skipReason ? `skipLabels.${skipReason}` : 'file.conflict')}</Badge>;
  if (skipReason) return <Badge>{t(`skipLabels.${skipReason}`)}</Badge>;
  if (chosen && conflict && action === 'write') return <Badge tone="accent">{t(`file.${chosen}`)}</Badge>;
  return action !== 'write' && <Badge tone={TONES[action]}>{t(`actions.${action}`)}</Badge>;
}

export function Tally({ files }: { files: RestoreFile[] }): ReactNode {
  const { t } = useTranslation('restore');
  const counts = RestoreFile.shape.action.options
    .map((action) => ({ action, count: files.filter((file) => file.action === action).length }))
    .flatMap(({ action, count }) => (count > 0 ? t(`tally.${action}`, { count }) : []));
  return (
    <p className="flex min-h-10 shrink-0 items-center border-b bg-canvas px-4 py-1 text-muted text-xs">
      {counts.join(' · ')}
    </p>
  );
}

interface RestoreFilesProps extends ChoiceProps {
  files: RestoreFile[];
  selected: RestoreFile;
  onSelect(path: string): void;
}

export function RestoreFiles({ files, selected, onSelect, choices, onChoose }: RestoreFilesProps): ReactNode {
  const { t } = useTranslation(['restore', 'common']);
  const step = (by: number) => () => onSelect((files[files.indexOf(selected) + by] ?? selected).path);
  useShortcut({ keys: ']', label: t('common:diff.nextFile'), group: 'screen' }, step(1));
  useShortcut({ keys: '[', label: t('common:diff.previousFile'), group: 'screen' }, step(-1));
  return (
    <VirtualList
      arrowKeys={files.length > 50}
      label={t('file.list')}
      items={files}
      keyOf={({ path }) => path}
      rowHeight={28}
      activeKey={selected.path}
      className="max-h-1/2 shrink-0 px-2 py-1.5 last:max-h-none last:min-h-0 last:flex-1"
    >
      {(file) => {
        const isIdle = file.action === 'skip' || file.action === 'unchanged';
        return (
          <div
            className={clsx(
              'flex h-7 items-center rounded-md pl-2',
              file === selected ? 'bg-accent-soft' : 'hover:bg-subtle',
            )}
          >
            <Checkbox
              hideLabel
              label={t('file.include', { path: file.displayPath })}
              checked={isTicked(choices, file)}
              disabled={!canTick(file)}
              onChange={(ticked) => {
                onSelect(file.path);
                onChoose(tick(choices, file, ticked));
              }}
            />
            <button
              type="button"
              aria-current={file === selected}
              onClick={() => onSelect(file.path)}
              className="flex h-7 min-w-0 flex-1 items-center gap-2 rounded-md px-2 text-left -outline-offset-2"
            >
              <FilePath path={file.displayPath} className={clsx('mr-auto', isIdle && 'text-muted')} />
              {!isIdle && file.after.state !== 'unknown' && file.after.certainty === 'inferred' && (
                <CertaintyBadge side={file.after} />
              )}
              <Outcome file={file} />
              {!isIdle && <LineCounts lines={file.lines} />}
            </button>
          </div>
        );
      }}
    </VirtualList>
  );
}
