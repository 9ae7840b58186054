import { t } from 'i18next';
import { ApiError, errorCodeOf } from './api.ts';

/** Translated words for the error's code, and the server's own account of the cause. */
export function describeError(error: unknown): { summary: string; detail: string } {
  const fault = error instanceof ApiError && error.fault;
  if (fault) return { summary: t(`faults.${fault.code}`, { subject: fault.subject }), detail: '' };
  return { summary: t(`errors.${errorCodeOf(error)}`), detail: error instanceof Error ? error.message : '' };
}
