import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type RunningServer, startServer } from '../e2e/support/running-server.ts';
import { ApiClient } from '../server/cli/api-client.ts';
import { getRoots } from '../shared/api/roots.ts';
import { getStatus, type Status } from '../shared/api/status.ts';
import { timed } from './report.ts';

const POLL_MS = 25;
const MS_PER_CLOCK_TICK = 10;

/** The built command, as a script sees it and as Linux accounts for it. Elsewhere, those figures are NaN. */
export class MeasuredServer {
  readonly api: ApiClient;
  readonly process: RunningServer;
  readonly #beganMs: number;

  private constructor(process: RunningServer, beganMs: number) {
    this.process = process;
    this.#beganMs = beganMs;
    this.api = ApiClient.overHttp({ origin: process.link.origin, token: process.link.searchParams.get('token') ?? '' });
  }

  static async run<Result>(home: string, dataDir: string, use: (server: MeasuredServer) => Promise<Result>) {
    const beganMs = performance.now();
    const process = await startServer(home, ['--home', home, '--data-dir', dataDir, '--port', '0']);
    try {
      return await use(new MeasuredServer(process, beganMs));
    } finally {
      await process.stop();
    }
  }

  /** Since just before the process was started. */
  get ageMs(): number {
    return performance.now() - this.#beganMs;
  }

  get peakMib(): number {
    return Number(/VmHWM:\s*(\d+)/.exec(this.#account('status'))?.[1]) / 1024;
  }

  get cpuMs(): number {
    const fields = this.#account('stat').split(') ')[1]?.split(' ') ?? [];
    return (Number(fields[11]) + Number(fields[12])) * MS_PER_CLOCK_TICK;
  }

  get readBytes(): number {
    return Number(/rchar: (\d+)/.exec(this.#account('io'))?.[1]);
  }

  get watchCount(): number {
    if (process.platform !== 'linux') return Number.NaN;
    const descriptors = readdirSync(`/proc/${this.process.pid}/fdinfo`).map((name) => this.#account(`fdinfo/${name}`));
    return descriptors.join('').split('inotify wd:').length - 1;
  }

  /** Gives the server's age at that moment. */
  async until(isThere: (status: Status) => boolean | Promise<boolean>, pollMs = POLL_MS): Promise<number> {
    while (!(await isThere(await this.api.call(getStatus)))) await sleep(pollMs);
    return this.ageMs;
  }

  /** The longest wait for an answer that takes no work. */
  async longestStallDuring(work: Promise<unknown>): Promise<number> {
    let [isDone, longestMs] = [false, 0];
    void Promise.allSettled([work]).then(() => (isDone = true));
    while (!isDone) {
      longestMs = Math.max(longestMs, await timed(() => this.api.call(getRoots)));
      await sleep(5);
    }
    return longestMs;
  }

  indexed(): Promise<number> {
    return this.until(({ indexing }) => !indexing);
  }

  settled(): Promise<number> {
    return this.until(({ indexing, resolving }) => !indexing && !resolving, 20 * POLL_MS);
  }

  #account(name: string): string {
    try {
      return readFileSync(`/proc/${this.process.pid}/${name}`, 'utf8');
    } catch {
      return '';
    }
  }
}
