import { type CallOf, type Endpoint, type ResponseOf, urlOf } from '../../../shared/api/endpoint.ts';
import { ErrorBody, type ErrorCode, type Fault } from '../../../shared/api/error-body.ts';
import { authorization } from './token.ts';

export type ApiErrorCode = ErrorCode | 'unreachable' | 'unexpected_answer';

export class ApiError extends Error {
  readonly code: ApiErrorCode;
  readonly fault: Fault | undefined;

  constructor(code: ApiErrorCode, message: string, options?: ErrorOptions & { fault?: Fault }) {
    super(message, options);
    this.code = code;
    this.fault = options?.fault;
  }
}

export function errorCodeOf(error: unknown): ApiErrorCode {
  return error instanceof ApiError ? error.code : 'internal';
}

/** The raw answer, for an endpoint that sends bytes. Throws an `ApiError` unless it succeeded. */
export async function send<E extends Endpoint>(
  endpoint: E,
  request: CallOf<E> = {},
  signal?: AbortSignal,
): Promise<Response> {
  const body = JSON.stringify(request.body);
  const headers = { ...authorization(), ...(body && { 'content-type': 'application/json' }) };
  const response = await fetch(urlOf(endpoint, request), { method: endpoint.method, signal, headers, body }).catch(
    (cause: unknown) => {
      throw signal?.aborted ? cause : new ApiError('unreachable', '', { cause });
    },
  );
  if (response.ok) return response;
  const refusal = ErrorBody.safeParse(await response.json().catch(() => null));
  if (!refusal.success) throw new ApiError('unexpected_answer', `HTTP ${response.status}`);
  throw new ApiError(refusal.data.code, refusal.data.message, { fault: refusal.data.fault });
}

/** Calls an endpoint and checks the answer against its contract. */
export async function call<E extends Endpoint>(
  endpoint: E,
  request: CallOf<E> = {},
  signal?: AbortSignal,
): Promise<ResponseOf<E>> {
  const response = await send(endpoint, request, signal);
  const answer = endpoint.response?.safeParse(await response.json());
  if (answer?.error)
    throw new ApiError('unexpected_answer', `${endpoint.method} ${endpoint.path}`, { cause: answer.error });
  return answer?.data as ResponseOf<E>;
}
