import { Ellipsis, Pencil, Pin, PinOff } from 'lucide-react';
import { type ReactNode, Suspense, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { Session } from '../../../../shared/model.ts';
import { IconButton } from '../../ui/controls/button.tsx';
import { Menu, MenuItem, MenuSeparator } from '../../ui/controls/menu.tsx';
import { usePinning } from '../../ui/pins/pinning.tsx';
import { PinSessionDialog, RenameDialog } from './lazy-dialogs.ts';

export function SessionActions({ session }: { session: Session }): ReactNode {
  const { t } = useTranslation('operations');
  const pinning = usePinning();
  const [dialog, setDialog] = useState<'pin' | 'rename'>();
  const close = () => setDialog(undefined);
  const target = { sessionId: session.id };
  return (
    <>
      <Menu trigger={<IconButton icon={Ellipsis} label={t('session.actions')} busy={pinning.busy} />}>
        <MenuItem icon={Pin} disabled={session.checkpointCount === 0} onSelect={() => setDialog('pin')}>
          {t('session.pin')}…
        </MenuItem>
        {session.pinnedCount > 0 && (
          <MenuItem icon={PinOff} onSelect={() => pinning.unpin(target)}>
            {t('session.unpin', { count: session.pinnedCount })}
          </MenuItem>
        )}
        <MenuSeparator />
        <MenuItem icon={Pencil} onSelect={() => setDialog('rename')}>
          {t('session.rename')}…
        </MenuItem>
      </Menu>
      <Suspense>
        {dialog === 'pin' && <PinSessionDialog onPin={(words) => pinning.pin(target, words)} onClose={close} />}
        {dialog === 'rename' && <RenameDialog session={session} onClose={close} />}
      </Suspense>
      {pinning.dialog}
    </>
  );
}
