import { join } from 'node:path';
import { type Logger, multistream, pino } from 'pino';
import { createStream, type RotatingFileStream } from 'rotating-file-stream';
import type { Failure } from '../../shared/api/status.ts';
import { causeOf, codeOf } from '../domain/system-error.ts';

const FILE_NAME = 'rewindow.log';
const SHOWN_FAILURES = 20;

type Facts = Record<string, string | number | boolean | null | undefined>;

/** A message can quote a prompt or a file, as those of `JSON.parse` and of a failed query do. The system's own do not. */
function loggable(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  const code = codeOf(error);
  const frames = (error.stack ?? '').split(error.message).at(-1)?.split('\n') ?? [];
  return {
    type: error.name,
    code,
    message: /^(?:E[A-Z]+|SQLITE_\w+)$/.test(code ?? '') ? error.message : undefined,
    stack: frames.filter((line) => /^\s+at /.test(line)).map((line) => line.trim()),
    cause: error.cause === undefined ? undefined : loggable(error.cause),
  };
}

/** What the server did and what failed, without tokens, prompts or file contents, so that it can be sent to anyone. */
export class Log {
  readonly file: string;
  /** Of this process, newest first. */
  readonly failures: Failure[] = [];
  readonly logger: Logger;
  private readonly stream: RotatingFileStream;

  /** `verbose` adds every request and background run, and prints it all too. */
  constructor(
    dataDir: string,
    verbose: boolean,
    private readonly onFailure: (error: unknown) => void,
  ) {
    this.file = join(dataDir, FILE_NAME);
    this.stream = createStream(FILE_NAME, { path: dataDir, size: '1M', rotate: 2, mode: 0o600 });
    // A full disk must not stop the work that makes room.
    this.stream.on('error', () => {});
    const level = verbose ? 'debug' : 'info';
    const streams = [this.stream, ...(verbose ? [process.stderr] : [])].map((stream) => ({ stream, level }) as const);
    // An address can hold the token or the words of a search, so a request is logged by its route.
    const serializers = { err: loggable, req: () => undefined, res: () => undefined };
    const timestamp = pino.stdTimeFunctions.isoTime;
    this.logger = pino({ level, serializers, timestamp, base: { pid: process.pid } }, multistream(streams));
  }

  info(what: string, facts: Facts = {}): void {
    this.logger.info(facts, what);
  }

  debug(what: string, facts: Facts = {}): void {
    this.logger.debug(facts, what);
  }

  /** For an error that has no caller to be thrown to. */
  failure(during: string, error: unknown): void {
    // Closing ends the workers and databases under whatever was running in the background.
    if (this.stream.writableEnded) return;
    this.logger.error({ err: error }, `${during} failed`);
    const message = causeOf(error);
    const earlier = this.failures.filter((each) => each.during !== during || each.message !== message);
    this.failures.splice(0, Infinity, { atMs: Date.now(), during, message }, ...earlier.slice(0, SHOWN_FAILURES - 1));
    this.onFailure(error);
  }

  close(): Promise<unknown> {
    this.logger.level = 'silent';
    return new Promise((resolve) => this.stream.end(resolve));
  }
}
