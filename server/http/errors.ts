import type { FastifyInstance } from 'fastify';
import type { ErrorBody, ErrorCode } from '../../shared/api/error-body.ts';
import { RewindowError } from '../../shared/errors.ts';
import { LIMITS } from '../../shared/limits.ts';
import { causeOf, codeOf, isOutOfSpace } from '../domain/system-error.ts';
import type { Log } from '../services/log.ts';

const STATUS: Record<ErrorCode, number> = {
  bad_request: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  content_unavailable: 404,
  too_large: 413,
  unsupported: 409,
  plan_blocked: 409,
  plan_used: 409,
  plan_stale: 409,
  conflict: 409,
  not_undoable: 409,
  confirmation_needed: 409,
  store_busy: 409,
  git_failed: 409,
  permission_denied: 409,
  no_space: 507,
  cannot_start: 500,
  unavailable: 503,
  internal: 500,
};

function explain(error: unknown): ErrorBody | undefined {
  if (error instanceof RewindowError) return { code: error.code, message: error.message, fault: error.fault };
  if (isOutOfSpace(error)) {
    return {
      code: 'no_space',
      message: 'The disk is full. Empty the trash on the Storage screen, or free some space, and try again.',
    };
  }
  if (['EACCES', 'EPERM', 'EROFS'].includes(codeOf(error) ?? ''))
    return { code: 'permission_denied', message: causeOf(error) };
  const status = error instanceof Error && 'statusCode' in error ? Number(error.statusCode) : 500;
  if (status === 413)
    return { code: 'too_large', message: `A request body can be at most ${LIMITS.requestBodyBytes} bytes.` };
  return status < 500 ? { code: 'bad_request', message: causeOf(error) } : undefined;
}

export function answerErrors(app: FastifyInstance, log: Log): void {
  app.setErrorHandler((error, { method, routeOptions }, reply) => {
    const known = explain(error);
    if (!known) log.failure(`${method} ${routeOptions.url}`, error);
    const body = known ?? { code: 'internal', message: 'Something went wrong. Settings and the log have the details.' };
    return reply.status(STATUS[body.code]).type('application/json').send(body);
  });
}
