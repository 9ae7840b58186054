import { Pin } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Checkpoint } from '../../../../shared/model.ts';
import { Button } from '../../ui/controls/button.tsx';
import { usePinning } from '../../ui/pins/pinning.tsx';

export function PinAttemptButton({ turns }: { turns: Checkpoint[] }): ReactNode {
  const { t } = useTranslation('find');
  const { pin, busy, dialog } = usePinning();
  const checkpointIds = turns.filter(({ pinnedBy }) => pinnedBy !== 'rewindow').map(({ id }) => id);
  return (
    <>
      <Button
        size="sm"
        icon={Pin}
        busy={busy}
        disabled={checkpointIds.length === 0}
        onClick={() => pin({ checkpointIds })}
      >
        {t(checkpointIds.length === 0 ? 'attempts.pinned' : 'attempts.pin')}
      </Button>
      {dialog}
    </>
  );
}
