import { setTimeout as sleep } from 'node:timers/promises';
import type { FastifyInstance } from 'fastify';
import { RewindowError } from '../../shared/errors.ts';
import type { Services } from '../compose.ts';
import { claimDataFolder, type DataFolder, ownerAddress, type ServerAddress } from '../files/data-folder.ts';
import type { AppOptions } from '../http/app.ts';
import { WorkerPool } from '../workers/pool.ts';
import type { Places } from './places.ts';

const WAIT_FOR_OWNER_MS = 120_000;

export interface Instance {
  app: FastifyInstance;
  services: Services;
  folder: DataFolder;
  close(): Promise<void>;
}

interface InstanceOptions extends Omit<AppOptions, 'token'> {
  now?(): number;
  reportFailure?(error: unknown): void;
  workerFile?: string;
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

export async function openInstance(
  folder: DataFolder,
  { machines, demo, discard }: Places,
  options: InstanceOptions = {},
): Promise<Instance> {
  // The workers boot while this thread loads the server.
  const pool = new WorkerPool(options.workerFile);
  try {
    const [{ composeServices }, { buildApp }] = await Promise.all([import('../compose.ts'), import('../http/app.ts')]);
    const { now = Date.now, reportFailure = console.error } = options;
    const services = composeServices({ dataDir: folder.path, machines, demo, pool, now, reportFailure });
    const app = await buildApp(services, { ...options, token: folder.token });
    const close = async (): Promise<void> => {
      await app.close();
      await services.close();
      folder.release();
      discard?.();
    };
    return { app, services, folder, close };
  } catch (error) {
    await pool.close();
    folder.release();
    throw error;
  }
}
