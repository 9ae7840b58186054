import { Check, ChevronDown, FileClock, FolderOutput, Redo2, Rewind, RotateCcw, SkipBack, Undo2 } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { CheckpointDetail } from '../../../../shared/api/history.ts';
import type { ChainAction } from '../../../../shared/api/restore.ts';
import type { Session } from '../../../../shared/model.ts';
import { splitPath } from '../../lib/paths.ts';
import { useShortcut } from '../../lib/shortcuts.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { Button } from '../../ui/controls/button.tsx';
import { Menu, MenuItem, MenuLabel, MenuSeparator } from '../../ui/controls/menu.tsx';
import { ContinueMenuItems } from './continue-menu-items.tsx';
import type { Way } from './continuing.ts';
import { useRestoreDialog } from './use-restore-dialog.tsx';

const ContinueDialog = lazy(async () => ({ default: (await import('./continue-dialog.tsx')).ContinueDialog }));

const ICONS = { keep: Check, undo: Undo2, redo: Redo2, revert: SkipBack, rewind: Rewind };

interface RestoreMenuProps {
  checkpoint: CheckpointDetail;
  session: Session;
  /** The file on show. */
  path?: string;
}

export function RestoreMenu({ checkpoint, session, path }: RestoreMenuProps): ReactNode {
  const { t } = useTranslation('restore');
  const shortPath = useShortPath();
  const [preview, dialog] = useRestoreDialog();
  const [way, setWay] = useState<Way>();
  const { id: checkpointId, number, status, files } = checkpoint;
  const hasFiles = files.length > 0;
  const toggle = status === 'undone' ? 'redo' : 'undo';
  const workspace = session.workspace ? shortPath(session.workspace) : '~/copy';
  const folder = `${workspace}-turn-${number}`;

  useShortcut({ keys: 'u', label: t('menu.undoOrRedo'), group: 'screen' }, () =>
    preview({ kind: toggle, checkpointId }),
  );
  useShortcut({ keys: 'r', label: t('menu.rewind'), group: 'screen' }, () => preview({ kind: 'rewind', checkpointId }));

  const item = (kind: ChainAction, enabled: boolean) => (
    <MenuItem
      icon={ICONS[kind]}
      hint={t(`hints.${kind}`)}
      disabled={!enabled}
      onSelect={() => preview({ kind, checkpointId })}
    >
      {t(`menu.${kind}`)}
    </MenuItem>
  );
  const trigger = (
    <Button icon={RotateCcw}>
      {t('menu.label')}
      <ChevronDown className="-mr-1 text-muted" />
    </Button>
  );
  return (
    <>
      <Menu trigger={trigger}>
        <MenuLabel>{t('menu.filesOnly')}</MenuLabel>
        {item(toggle, hasFiles && (status === 'active' || status === 'undone'))}
        {item('rewind', status !== 'open')}
        {item('revert', status === 'active' || status === 'kept')}
        {path && (
          <MenuItem
            icon={FileClock}
            hint={t('hints.oneFile')}
            onSelect={() => preview({ kind: 'restore-files', checkpointId, side: 'before', paths: [path] })}
          >
            {t('menu.oneFile', { name: splitPath(path).name })}
          </MenuItem>
        )}
        <MenuItem
          icon={RotateCcw}
          disabled={!hasFiles}
          onSelect={() => preview({ kind: 'restore-files', checkpointId })}
        >
          {t('menu.files')}
        </MenuItem>
        <MenuSeparator />
        <ContinueMenuItems checkpointId={checkpointId} onSelect={setWay} />
        <MenuSeparator />
        {item('keep', hasFiles && status === 'active')}
        <MenuItem
          icon={FolderOutput}
          onSelect={() => preview({ kind: 'save-copy', checkpointId, folder, wholeSession: !hasFiles })}
        >
          {t('menu.copy')}
        </MenuItem>
      </Menu>
      {dialog}
      <Suspense>
        {way && (
          <ContinueDialog
            checkpoint={checkpoint}
            initialWay={way}
            initialFolder={`${workspace}-try-${number}`}
            onClose={() => setWay(undefined)}
          />
        )}
      </Suspense>
    </>
  );
}
