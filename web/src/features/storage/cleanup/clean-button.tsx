import { type ComponentProps, lazy, type ReactNode, Suspense, useState } from 'react';
import { Button } from '../../../ui/controls/button.tsx';
import type { CleanRequest } from './clean-dialog.tsx';

const CleanDialog = lazy(async () => ({ default: (await import('./clean-dialog.tsx')).CleanDialog }));

interface CleanButtonProps extends Omit<ComponentProps<typeof Button>, 'onClick'> {
  request: CleanRequest;
  onCleaned?(): void;
}

/** Opens the preview of a plan that removes data. */
export function CleanButton({ request, onCleaned, ...look }: CleanButtonProps): ReactNode {
  const [opened, setOpened] = useState<CleanRequest>();
  return (
    <>
      <Button {...look} onClick={() => setOpened(request)} />
      <Suspense>
        {opened && <CleanDialog request={opened} onCleaned={onCleaned} onClose={() => setOpened(undefined)} />}
      </Suspense>
    </>
  );
}
