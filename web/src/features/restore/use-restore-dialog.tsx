import { lazy, type ReactNode, Suspense, useState } from 'react';
import type { Request } from './choices.ts';

const RestoreDialog = lazy(async () => ({ default: (await import('./restore-dialog.tsx')).RestoreDialog }));

/** A function that opens the preview of a restore, and the dialog to render. */
export function useRestoreDialog(): [(request: Request) => void, ReactNode] {
  const [request, setRequest] = useState<Request>();
  const dialog = request && (
    <Suspense>
      <RestoreDialog initial={request} onClose={() => setRequest(undefined)} />
    </Suspense>
  );
  return [setRequest, dialog];
}
