import { type ComponentProps, lazy, type ReactNode, Suspense, useState } from 'react';
import type { ProtectRequest } from '../../../../shared/api/protection.ts';
import { Button } from '../../ui/controls/button.tsx';

const ProtectDialog = lazy(async () => ({ default: (await import('./protect-dialog.tsx')).ProtectDialog }));

/** Opens the preview of protecting, or of no longer protecting. */
export function ProtectButton({
  request,
  ...button
}: ComponentProps<typeof Button> & { request: ProtectRequest }): ReactNode {
  const [shown, setShown] = useState<ProtectRequest>();
  return (
    <>
      <Button {...button} onClick={() => setShown(request)} />
      <Suspense>{shown && <ProtectDialog request={shown} onClose={() => setShown(undefined)} />}</Suspense>
    </>
  );
}
