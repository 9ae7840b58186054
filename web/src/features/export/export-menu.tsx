import { useNavigate } from '@tanstack/react-router';
import { Download, FileArchive, FileDiff, GitBranch, GitCompareArrows, HardDrive } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { rangeOver, WORKSPACE_POINT } from '../../../../shared/api/compare.ts';
import type { CheckpointDetail } from '../../../../shared/api/history.ts';
import { toCompare } from '../../lib/links.ts';
import { IconButton } from '../../ui/controls/button.tsx';
import { Menu, MenuItem, MenuSeparator } from '../../ui/controls/menu.tsx';
import { useExportDialog } from './use-export-dialog.tsx';

const FORMATS = [
  ['patch', FileDiff],
  ['zip', FileArchive],
  ['branch', GitBranch],
] as const;

export function ExportMenu({ checkpoint }: { checkpoint: CheckpointDetail }): ReactNode {
  const { t } = useTranslation('find');
  const navigate = useNavigate();
  const [open, dialog] = useExportDialog();
  const range = rangeOver(checkpoint.id);
  return (
    <>
      <Menu trigger={<IconButton variant="secondary" icon={Download} label={t('export.menu')} />}>
        {FORMATS.map(([format, icon]) => (
          <MenuItem
            key={format}
            icon={icon}
            disabled={checkpoint.files.length === 0}
            onSelect={() => open({ range, format, title: checkpoint.prompt })}
          >
            {t(`export.items.${format}`)}
          </MenuItem>
        ))}
        <MenuSeparator />
        <MenuItem icon={HardDrive} onSelect={() => navigate(toCompare(range.to, WORKSPACE_POINT))}>
          {t('export.items.workspace')}
        </MenuItem>
        <MenuItem icon={GitCompareArrows} onSelect={() => navigate(toCompare(range.from, range.to))}>
          {t('export.items.range')}
        </MenuItem>
      </Menu>
      {dialog}
    </>
  );
}
