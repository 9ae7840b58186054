import { describeError } from '../lib/describe-error.ts';

/** For an action with no room beside it to show a failure. Other toasts use sonner's `toast` directly. */
export function toastError(error: unknown): void {
  const { summary, detail } = describeError(error);
  // Imported late, to keep sonner out of the script that the first screen waits for.
  void import('sonner').then(({ toast }) => toast.error(summary, { description: detail, duration: 10_000 }));
}
