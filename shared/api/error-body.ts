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

/** What is wrong with something that the user typed, for a client that has words of its own. */
export const Fault = z.object({
  code: z.enum([
    'not-absolute',
    'no-folder',
    'already-read',
    'agents-own-folder',
    'folder-taken',
    'is-workspace',
    'holds-checkpoints',
  ]),
  subject: z.string(),
});
export type Fault = z.infer<typeof Fault>;

export const ErrorBody = z.object({ code: ErrorCode, message: z.string(), fault: Fault.optional() });
export type ErrorBody = z.infer<typeof ErrorBody>;
