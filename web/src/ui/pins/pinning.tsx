import { useMutation } from '@tanstack/react-query';
import { t } from 'i18next';
import { lazy, type ReactNode, Suspense } from 'react';
import * as api from '../../../../shared/api/pins.ts';
import { call, errorCodeOf } from '../../lib/api.ts';
import { invalidateTopics } from '../../lib/query.ts';
import { showToast, toastError } from '../layers/toasts.tsx';
import { toastOutcome } from '../layers/undo-toast.ts';

const DecryptDialog = lazy(async () => ({ default: (await import('./decrypt-dialog.tsx')).DecryptDialog }));

type OneTarget = { checkpointId: string } | { sessionId: string };

/** `expiring` names sessions, or `all`. */
export type PinTarget = OneTarget | { checkpointIds: string[] } | { expiring: string[] | 'all' };

const ns = 'operations';

function send({ target, body }: { target: PinTarget; body: api.PinRequest }): Promise<api.PinResult> {
  if ('checkpointId' in target) return call(api.pinCheckpoint, { params: { id: target.checkpointId }, body });
  if ('sessionId' in target) return call(api.pinSession, { params: { id: target.sessionId }, body });
  if ('checkpointIds' in target) return call(api.pinCheckpoints, { body: { ...body, ...target } });
  const sessionIds = target.expiring === 'all' ? undefined : target.expiring;
  return call(api.pinExpiring, { body: { ...body, sessionIds } });
}

function announce({ pinnedCount, lostFileCount, flagFailed, outcome }: api.PinResult): void {
  const message = t('pin.done', { ns, count: pinnedCount });
  const lost = lostFileCount > 0 && t('pin.lost', { ns, count: lostFileCount });
  const description = lost || t(flagFailed ? 'pin.flagFailed' : 'pin.doneHint', { ns });
  if (outcome) toastOutcome(message, outcome, description);
  else showToast('success', message, { description });
}

/** Pins and unpins, with a toast. Render `dialog`: it asks before encrypted content is copied. */
export function usePinning() {
  const pinning = useMutation({
    mutationFn: send,
    onSuccess: (result) => {
      if (result.pinnedCount > 0) announce(result);
      return invalidateTopics(['operations']);
    },
    onError: (error) => errorCodeOf(error) !== 'confirmation_needed' && toastError(error),
  });
  const unpinning = useMutation({
    mutationFn: (target: OneTarget) =>
      'sessionId' in target
        ? call(api.unpinSession, { params: { id: target.sessionId } })
        : call(api.unpinCheckpoint, { params: { id: target.checkpointId } }),
    onSuccess: ({ outcome }) => {
      const count = outcome?.operation.counts.unpin;
      if (outcome) toastOutcome(t('pin.removed', { ns, count }), outcome, t('pin.removedHint', { ns }));
      return invalidateTopics(['operations']);
    },
    onError: toastError,
  });
  const asked = pinning.error && errorCodeOf(pinning.error) === 'confirmation_needed' && pinning.variables;
  const dialog: ReactNode = asked && (
    <Suspense>
      <DecryptDialog
        offersSkip={!('checkpointId' in asked.target)}
        onChoose={(encrypted) => pinning.mutate({ ...asked, body: { ...asked.body, encrypted } })}
        onClose={pinning.reset}
      />
    </Suspense>
  );
  return {
    pin: (target: PinTarget, words: Pick<api.PinRequest, 'name' | 'note'> = {}) =>
      pinning.mutate({ target, body: words }),
    unpin: unpinning.mutate,
    busy: pinning.isPending || unpinning.isPending,
    dialog,
  };
}
