import { availableParallelism } from 'node:os';
import { pathToFileURL } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import pLimit from 'p-limit';
import { Piscina } from 'piscina';
import { RewindowError } from '../../shared/errors.ts';
import { packageFile, runsFromSource } from '../package-files.ts';
import type { TaskCall, TaskGroups, TaskResult } from './worker.ts';

/** More would scan faster on a large machine, but each thread costs about 50 MiB. */
export const BACKGROUND_THREADS = Math.min(2, availableParallelism());

/** About what it takes to start another thread. */
const PATIENCE_MS = 300;

export const BUILT_WORKER = packageFile('dist/server/workers/worker.js');

type Remote<Tasks> = {
  [Name in keyof Tasks]: Tasks[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

/**
 * `pool.tasks('contents').readVault(…)` runs that export of `tasks/contents.ts` in a worker.
 * Arguments and all but large results are copied, and a Buffer arrives as a Uint8Array.
 */
export class WorkerPool {
  private readonly piscina: Piscina<TaskCall, TaskResult>;
  /** Each thread loads the adapters at once, while the main thread is still loading too. */
  private readonly booted: Promise<unknown>;
  private readonly usualThreads = pLimit(BACKGROUND_THREADS);

  constructor(workerFile = runsFromSource ? packageFile('server/workers/source-worker.mjs') : BUILT_WORKER) {
    // Left alone, each thread's heap grows to four times what is alive before it is collected. Unlike a limit on
    // the heap, this lets a thread take more when it really needs it.
    setFlagsFromString('--heap-growing-percent=30');
    this.piscina = new Piscina({
      filename: pathToFileURL(workerFile).href,
      minThreads: BACKGROUND_THREADS,
      // One spare, so that a click never waits long behind a scan.
      maxThreads: BACKGROUND_THREADS + 1,
      idleTimeout: 60_000,
      // A worker that waits on an atomic cannot reap the git processes that it has closed.
      atomics: 'disabled',
      recordTiming: false,
      // Twice this costs 30 MiB more at 10,000 sessions, and scans hardly faster.
      resourceLimits: { maxYoungGenerationSizeMb: 12 },
    });
    const load: TaskCall = { group: 'indexing', name: 'load', args: [] };
    this.booted = Promise.allSettled(Array.from({ length: BACKGROUND_THREADS }, () => this.piscina.run(load)));
  }

  tasks<Group extends keyof TaskGroups>(group: Group): Remote<TaskGroups[Group]> {
    return new Proxy({} as Remote<TaskGroups[Group]>, {
      get:
        (_, name: string) =>
        (...args: unknown[]) =>
          this.run({ group, name, args }),
    });
  }

  async close(): Promise<void> {
    // Node 24 can abort the whole process if a thread is ended while it imports a CommonJS module.
    await this.booted;
    await this.piscina.destroy();
  }

  private async run(call: TaskCall): Promise<unknown> {
    await this.booted;
    const result = await this.runInTurn(call);
    if ('value' in result) return result.value;
    const { message, stack, refusal, fault, code } = result.failure;
    throw refusal ? new RewindowError(refusal, message, { fault }) : Object.assign(new Error(message), { code, stack });
  }

  /** Piscina starts the spare thread whenever the others are busy. A short wait for one of them saves its memory. */
  private runInTurn(call: TaskCall): Promise<TaskResult> {
    return new Promise((resolve, reject) => {
      let running: Promise<void> | undefined;
      const start = (): Promise<void> => {
        clearTimeout(impatience);
        running ??= this.piscina.run(call).then(resolve, reject);
        return running;
      };
      const impatience = setTimeout(start, PATIENCE_MS);
      void this.usualThreads(start);
    });
  }
}
