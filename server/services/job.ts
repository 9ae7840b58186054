import type { Log } from './log.ts';

export interface Pace {
  /** The least wait before a run, so that a burst of reasons makes one run. */
  settleMs: number;
  /** The wait is also this many times what the last run took, up to `maxRestMs`. That bounds its share of a core. */
  restFactor?: number;
  maxRestMs?: number;
}

/** Work in the background. It runs when asked, never twice at once, and its failures go to the log. */
export class Job {
  stopped = false;
  private timer: NodeJS.Timeout | undefined;
  private running = false;
  private again = false;
  private tookMs = 0;

  constructor(
    private readonly name: string,
    private readonly log: Log,
    private readonly pace: Pace,
    private readonly work: () => Promise<unknown>,
  ) {}

  get busy(): boolean {
    return this.running || this.timer !== undefined;
  }

  /** A run that is already waiting serves this request too. One that has begun is followed by another. */
  soon(afterMs = this.restMs()): void {
    if (this.running) this.again = true;
    else if (!this.stopped) this.timer ??= setTimeout(() => this.run(), afterMs).unref();
  }

  stop(): void {
    this.stopped = true;
    clearTimeout(this.timer);
  }

  private restMs(): number {
    const { settleMs, restFactor = 0, maxRestMs = 0 } = this.pace;
    return Math.max(settleMs, Math.min(maxRestMs, this.tookMs * restFactor));
  }

  private async run(): Promise<void> {
    [this.timer, this.running, this.again] = [undefined, true, false];
    const began = performance.now();
    await this.work().catch((error) => this.log.failure(this.name, error));
    [this.tookMs, this.running] = [performance.now() - began, false];
    this.log.debug(this.name, { ms: Math.round(this.tookMs) });
    if (this.again) this.soon();
  }
}
