import { type Core, type CoreOptions, createCore } from './services/core.ts';
import { Find } from './services/find/find.ts';
import { RefreshSchedule } from './services/indexing/refresh-schedule.ts';
import { Operations } from './services/operations/operations.ts';
import { Pins } from './services/pins/pins.ts';
import { Restore } from './services/restore/restore.ts';
import { Storage } from './services/storage/storage.ts';

export interface Services {
  core: Core;
  operations: Operations;
  pins: Pins;
  storage: Storage;
  restore: Restore;
  find: Find;
  /**
   * Recovers unfinished operations and indexes; resolves once the index reflects the disk.
   * With `keepUp` it goes on to follow the disk and to run the user's automatic rules.
   */
  start(options: { keepUp: boolean }): Promise<void>;
  /** Resolves once start-up is over and the index reflects the disk again. */
  rescan(): Promise<void>;
  close(): Promise<void>;
}

export type ServiceOptions = CoreOptions;

export function composeServices(options: ServiceOptions): Services {
  let closed = false;
  let starting: Promise<void> | undefined;
  const core = createCore({ ...options, reportFailure: (error) => void mendOrReport(error) });
  const operations = new Operations(core);
  const pins = new Pins(core, operations);
  const storage = new Storage(core, operations);
  const restore = new Restore(core, operations);
  const find = new Find(core, operations);
  const stops: (() => void)[] = [];

  async function mendOrReport(error: unknown): Promise<void> {
    const mended = await core.indexer.rebuildIfDamaged().catch(() => false);
    // Closing ends the workers and databases under whatever was running in the background.
    if (!mended && !closed) options.reportFailure(error);
  }

  async function recoverAndIndex(keepUp: boolean): Promise<void> {
    await operations.recover();
    if (closed) return;
    if (keepUp) {
      const schedule = new RefreshSchedule(core.indexer, core.events);
      schedule.start();
      core.idleResolver.start();
      stops.push(
        () => schedule.stop(),
        () => core.idleResolver.stop(),
        operations.startAutomation(),
        pins.startAutomation(),
        storage.startAutomation(),
      );
    }
    await core.indexer.start();
  }

  function start({ keepUp }: { keepUp: boolean }): Promise<void> {
    starting = recoverAndIndex(keepUp);
    return starting;
  }

  async function rescan(): Promise<void> {
    // Recovery may still be moving files. If start-up failed, a rescan is the way to try again.
    await Promise.allSettled([starting]);
    await core.indexer.rescan();
  }

  async function close(): Promise<void> {
    closed = true;
    for (const stop of stops) stop();
    await core.pool.close();
    core.index.$client.close();
    core.state.$client.close();
  }

  return { core, operations, pins, storage, restore, find, start, rescan, close };
}
