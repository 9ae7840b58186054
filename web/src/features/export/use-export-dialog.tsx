import { lazy, type ReactNode, Suspense, useState } from 'react';
import type { ExportSubject } from './export-dialog.tsx';

const ExportDialog = lazy(async () => ({ default: (await import('./export-dialog.tsx')).ExportDialog }));

/** Gives the function that opens the dialog, and the element to render. */
export function useExportDialog(): [(subject: ExportSubject) => void, ReactNode] {
  const [subject, open] = useState<ExportSubject>();
  return [
    open,
    <Suspense key="export">{subject && <ExportDialog {...subject} onClose={() => open(undefined)} />}</Suspense>,
  ];
}
