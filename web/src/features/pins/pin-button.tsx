import { useQuery } from '@tanstack/react-query';
import { Pin as PinIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { CheckpointDetail } from '../../../../shared/api/history.ts';
import { listPins, type Pin } from '../../../../shared/api/pins.ts';
import type { Session } from '../../../../shared/model.ts';
import { HISTORY } from '../../lib/common-queries.ts';
import { queryFor } from '../../lib/query.ts';
import { useShortcut } from '../../lib/shortcuts.ts';
import { Button } from '../../ui/controls/button.tsx';
import { MenuSeparator } from '../../ui/controls/menu.tsx';
import { Tooltip } from '../../ui/layers/tooltip.tsx';
import { usePinning } from '../../ui/pins/pinning.tsx';
import { PinMenu } from './pin-menu.tsx';

function PinWords({ pin: { name, note, lostFileCount } }: { pin: Pin }): ReactNode {
  const { t } = useTranslation('operations');
  if (!name && !note && lostFileCount === 0) return null;
  return (
    <>
      <div className="wrap-anywhere space-y-0.5 px-2 py-1.5">
        {name && <p className="font-medium">{name}</p>}
        {note && <p className="line-clamp-6 whitespace-pre-wrap text-muted text-xs">{note}</p>}
        {lostFileCount > 0 && <p className="text-warn text-xs">{t('pin.lost', { count: lostFileCount })}</p>}
      </div>
      <MenuSeparator />
    </>
  );
}

export function PinButton({ checkpoint, session }: { checkpoint: CheckpointDetail; session: Session }): ReactNode {
  const { t } = useTranslation('operations');
  const pinning = usePinning();
  const target = { checkpointId: checkpoint.id };
  const { data } = useQuery({
    ...queryFor(listPins, { query: target }, { ...HISTORY, sessionId: session.id }),
    enabled: checkpoint.pinned,
  });
  useShortcut({ keys: 'P', label: t('pin.toggle'), group: 'screen' }, () => {
    if (!pinning.busy) (checkpoint.pinnedBy === 'rewindow' ? pinning.unpin : pinning.pin)(target);
  });
  const pin = data?.items[0] ?? {
    ...checkpoint,
    session,
    name: '',
    note: '',
    lostFileCount: 0,
    onlyCopy: false,
    lacksConversation: false,
  };
  const pinned = (
    <Button icon={PinIcon} busy={pinning.busy} className="text-accent-ink [&>.lucide-pin]:fill-current">
      {t('pin.pinned')}
    </Button>
  );
  return (
    <>
      {checkpoint.pinned ? (
        <PinMenu pin={pin} pinning={pinning} trigger={pinned}>
          <PinWords pin={pin} />
        </PinMenu>
      ) : (
        <Tooltip content={t('pin.hint')} keys="P">
          <Button icon={PinIcon} busy={pinning.busy} onClick={() => pinning.pin(target)}>
            {t('pin.action')}
          </Button>
        </Tooltip>
      )}
      {pinning.dialog}
    </>
  );
}
