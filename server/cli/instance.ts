import { setTimeout as sleep } from 'node:timers/promises';
import type { FastifyInstance } from 'fastify';
import type { Operation } from '../../shared/api/plans.ts';
import { RewindowError } from '../../shared/errors.ts';
import type { Services } from '../compose.ts';
import { claimDataFolder, type DataFolder, ownerAddress, type ServerAddress } from '../files/data-folder.ts';
import type { AppOptions } from '../http/app.ts';
import { WorkerPool } from '../workers/pool.ts';
import type { Places } from './places.ts';
import { printNotice } from './terminal.ts';

const WAIT_FOR_OWNER_MS = 120_000;
const ANSWER_MS = 50;

export interface Instance {
  app: FastifyInstance;
  services: Services;
  folder: DataFolder;
  /** Resolves once the index first reflects the disk. */
  indexed: Promise<void>;
  close(): Promise<void>;
}

interface InstanceOptions extends Omit<AppOptions, 'token'> {
  /** Go on following the disk and running the user's automatic rules. */
  keepUp: boolean;
  verbose?: boolean;
  now?(): number;
  reportFailure?(error: unknown): void;
  workerFile?: string;
}

function recoveryWords({ id, kind, state, failure, undoable }: Operation): string {
  if (state === 'done') return `The ${kind} that was cut short last time is now complete.`;
  const way = state === 'rolled-back' ? 'To apply it after all' : 'To take back the part that was done';
  return `The last ${kind} did not end. ${failure}${undoable ? ` ${way}: rewindow restore --take-back ${id}` : ''}`;
}

async function answers({ origin, token }: ServerAddress): Promise<boolean> {
  const request = fetch(`${origin}/api/status`, {
    headers: { authorization: `Bearer ${token}` },
    signal: AbortSignal.timeout(5000),
  });
  return request.then(
    (reply) => reply.ok,
    () => false,
  );
}

/** Claims the data folder, or finds the server that has it. A short command that has it is waited for. */
export async function claimOrFind(dataDir: string): Promise<{ folder: DataFolder } | { owner: ServerAddress }> {
  const deadline = Date.now() + WAIT_FOR_OWNER_MS;
  while (Date.now() < deadline) {
    const folder = claimDataFolder(dataDir);
    if (folder) return { folder };
    const owner = ownerAddress(dataDir);
    if (owner && (await answers(owner))) return { owner };
    await sleep(100);
  }
  throw new RewindowError(
    'cannot_start',
    `Another rewindow is using ${dataDir} and does not answer. End it, or pass another --data-dir.`,
  );
}

/** Each part loads while the workers are busy: the services while they boot, and the HTTP app while they list the stores. */
export async function openInstance(
  folder: DataFolder,
  { machines, demo, discard }: Places,
  { keepUp, verbose, now = Date.now, reportFailure = console.error, workerFile, ...appOptions }: InstanceOptions,
): Promise<Instance> {
  const pool = new WorkerPool(workerFile);
  let services: Services | undefined;
  let app: FastifyInstance | undefined;
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= closeOnce());
  const closeOnce = async (): Promise<void> => {
    const last = await services?.operations.stop();
    if (last)
      printNotice(
        last.state === 'done'
          ? `The ${last.kind} that was under way has finished.`
          : `The ${last.kind} that was under way did not finish. ${last.failure}`,
      );
    // Its answer goes out before the connections close.
    if (last) await sleep(ANSWER_MS);
    await app?.close();
    await (services ?? pool).close();
    folder.release();
    discard?.();
  };
  try {
    const { composeServices } = await import('../compose.ts');
    services = composeServices({ dataDir: folder.path, machines, demo, pool, keepUp, verbose, now, reportFailure });
    const indexed = services.start((operation) => printNotice(recoveryWords(operation)));
    // The caller hears of a failure once it has the instance.
    indexed.catch(() => {});
    const { buildApp } = await import('../http/app.ts');
    app = await buildApp(services, { ...appOptions, token: folder.token });
    return { app, services, folder, indexed, close };
  } catch (error) {
    await close();
    throw error;
  }
}
