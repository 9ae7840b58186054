import { t } from 'i18next';
import { errorCodeOf } from './api.ts';

/** Translated words for the error's code, and the server's own account of the cause. */
export function describeError(error: unknown): { summary: string; detail: string } {
  return { summary: t(`errors.${errorCodeOf(error)}`), detail: error instanceof Error ? error.message : '' };
}
