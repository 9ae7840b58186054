import { Pencil, PinOff, ShieldCheck } from 'lucide-react';
import { type ReactElement, type ReactNode, Suspense, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { Pin } from '../../../../shared/api/pins.ts';
import { Menu, MenuItem } from '../../ui/controls/menu.tsx';
import type { usePinning } from '../../ui/pins/pinning.tsx';
import { DescribePinDialog } from './lazy-dialogs.ts';

interface PinMenuProps {
  pin: Pin;
  pinning: ReturnType<typeof usePinning>;
  trigger: ReactElement;
  /** Goes above the items. */
  children?: ReactNode;
}

export function PinMenu({ pin, pinning, trigger, children }: PinMenuProps): ReactNode {
  const { t } = useTranslation('operations');
  const [describing, setDescribing] = useState(false);
  const target = { checkpointId: pin.id };
  return (
    <>
      <Menu trigger={trigger}>
        {children}
        {pin.pinnedBy === 'rewindow' ? (
          <MenuItem icon={Pencil} onSelect={() => setDescribing(true)}>
            {t('pin.describe')}…
          </MenuItem>
        ) : (
          <MenuItem icon={ShieldCheck} hint={t('pin.flagOnlyHint')} onSelect={() => pinning.pin(target)}>
            {t('pin.copy')}
          </MenuItem>
        )}
        {pin.lostFileCount > 0 && !pin.onlyCopy && (
          <MenuItem icon={ShieldCheck} onSelect={() => pinning.pin(target)}>
            {t('pin.copyAgain')}
          </MenuItem>
        )}
        <MenuItem icon={PinOff} hint={pin.onlyCopy && t('pin.onlyCopyHint')} onSelect={() => pinning.unpin(target)}>
          {t('pin.remove')}
        </MenuItem>
      </Menu>
      <Suspense>{describing && <DescribePinDialog pin={pin} onClose={() => setDescribing(false)} />}</Suspense>
    </>
  );
}
