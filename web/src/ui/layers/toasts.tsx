import type { ExternalToast } from 'sonner';
import { describeError } from '../../lib/describe-error.ts';

/** A toast always answers something that the user did, so the first screen need not wait for this. */
export const loadToaster = () => import('./toaster.tsx');

export function showToast(
  kind: 'success' | 'warning' | 'error' | 'message',
  title: string,
  options?: ExternalToast,
): void {
  void loadToaster().then(({ toast }) => toast[kind](title, options));
}

/** For an action with no room beside it to show a failure. */
export function toastError(error: unknown): void {
  const { summary, detail } = describeError(error);
  showToast('error', summary, { description: detail, duration: 10_000 });
}
