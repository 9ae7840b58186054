import { useMutation } from '@tanstack/react-query';
import { Pin } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { toast } from 'sonner';
import { pinCheckpoint } from '../../../../shared/api/pins.ts';
import type { Checkpoint } from '../../../../shared/model.ts';
import { call } from '../../lib/api.ts';
import { invalidateTopics } from '../../lib/query.ts';
import { Button } from '../../ui/button.tsx';
import { toastError } from '../../ui/toasts.tsx';

async function pinAll(turns: Checkpoint[]) {
  const left = { lostFileCount: 0, skippedCount: 0 };
  for (const { id } of turns) {
    // Copying what the agent had encrypted needs the user's word, which the turn's own pin asks for.
    const result = await call(pinCheckpoint, { params: { id }, body: { encrypted: 'skip' } });
    left.lostFileCount += result.lostFileCount;
    left.skippedCount += result.skippedCount;
  }
  return left;
}

export function PinAttemptButton({ turns }: { turns: Checkpoint[] }): ReactNode {
  const { t } = useTranslation('find');
  const unpinned = turns.filter(({ copied }) => !copied);
  const pin = useMutation({
    mutationFn: pinAll,
    onSuccess: ({ lostFileCount, skippedCount }) => {
      if (skippedCount > 0) toast.warning(t('attempts.pinSkipped', { count: skippedCount }));
      if (lostFileCount > 0) toast.warning(t('attempts.pinLost', { count: lostFileCount }));
    },
    onError: toastError,
    onSettled: () => invalidateTopics(['operations']),
  });
  return (
    <Button
      size="sm"
      icon={Pin}
      busy={pin.isPending}
      disabled={unpinned.length === 0}
      onClick={() => pin.mutate(unpinned)}
    >
      {t(unpinned.length === 0 ? 'attempts.pinned' : 'attempts.pin')}
    </Button>
  );
}
