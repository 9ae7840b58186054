import { z } from 'zod';

export const ErrorCode = z.enum([
  'bad_request',
  'unauthorized',
  'forbidden',
  'not_found',
  'too_large',
  'content_unavailable',
  'unsupported',
  'plan_blocked',
  'plan_used',
  'plan_stale',
  'conflict',
  'not_undoable',
  'confirmation_needed',
  'store_busy',
  'git_failed',
  'no_space',
  'permission_denied',
  'cannot_start',
  'unavailable',
  'internal',
]);
export type ErrorCode = z.infer<typeof ErrorCode>;

export const ErrorBody = z.object({ code: ErrorCode, message: z.string() });
export type ErrorBody = z.infer<typeof ErrorBody>;
