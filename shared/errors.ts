import type { ErrorCode } from './api/error-body.ts';

/** A refused action. The message is plain English that names the cause and, where there is one, the fix. */
export class RewindowError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}
