import type { ErrorCode, Fault } from './api/error-body.ts';

/** A refused action. The message is plain English that names the cause and, where there is one, the fix. */
export class RewindowError extends Error {
  readonly code: ErrorCode;
  readonly fault: Fault | undefined;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions & { fault?: Fault }) {
    super(message, options);
    this.code = code;
    this.fault = options?.fault;
  }
}

const FAULT_WORDS: Record<Fault['code'], (subject: string) => string> = {
  'not-absolute': (typed) => `"${typed}" is not a full path. Give it from the root of the disk.`,
  'no-folder': (path) => `There is no folder at ${path}.`,
  'already-read': (path) => `${path} has been added already. Edit that entry instead.`,
  'agents-own-folder': (label) => `That is the folder of ${label} and not a home folder. Name the store that it holds.`,
  'folder-taken': (path) => `${path} is taken. Choose a new or empty folder.`,
  'is-workspace': () => 'That is the workspace itself. Choose another folder, or restore the files.',
  'holds-checkpoints': (path) => `${path} holds checkpoint data. Choose a folder outside it.`,
};

export const badInput = (code: Fault['code'], subject: string): RewindowError =>
  new RewindowError('bad_request', FAULT_WORDS[code](subject), { fault: { code, subject } });
