import { tmpdir } from 'node:os';
import type { Command } from 'commander';
import { rescan } from '../../shared/api/status.ts';
import { ApiClient } from './api-client.ts';
import { claimOrFind, openInstance } from './instance.ts';
import { type PlaceFlags, placesOf } from './places.ts';
import { withProgress } from './progress.ts';
import { closeOnSignals } from './signals.ts';

const showingProgress = (api: ApiClient): ApiClient => api.wrapped((request) => withProgress(api, request));

/** Runs a command's work on an index that reflects the disk: the running server's, or one opened just for it. */
export async function withApi(
  command: Command,
  work: (api: ApiClient) => Promise<void>,
  { storage = false } = {},
): Promise<void> {
  const flags = command.optsWithGlobals<PlaceFlags>();
  const places = await placesOf(flags);
  if (places.folder) process.chdir(places.folder);
  const claim = await claimOrFind(places.dataDir);
  if ('owner' in claim) {
    const api = showingProgress(ApiClient.overHttp(claim.owner));
    await api.call(rescan, { query: { storage } });
    return work(api);
  }
  const instance = await openInstance(claim.folder, places, { keepUp: false, verbose: flags.verbose });
  closeOnSignals(
    { close: instance.close, isWriting: () => instance.services.operations.isWriting },
    { isServer: false },
  );
  try {
    const api = ApiClient.inProcess(instance.app, claim.folder.token);
    await withProgress(api, instance.indexed);
    await work(showingProgress(api));
  } finally {
    // Windows does not remove a folder that a process is in.
    if (places.folder) process.chdir(tmpdir());
    await instance.close();
  }
}
