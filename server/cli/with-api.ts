import type { Command } from 'commander';
import { rescan } from '../../shared/api/status.ts';
import { ApiClient } from './api-client.ts';
import { claimOrFind, openInstance } from './instance.ts';
import { type PlaceFlags, placesOf } from './places.ts';

/** Runs a command's work on an index that reflects the disk: the running server's, or one opened just for it. */
export async function withApi(command: Command, work: (api: ApiClient) => Promise<void>): Promise<void> {
  const places = await placesOf(command.optsWithGlobals<PlaceFlags>());
  const claim = await claimOrFind(places.dataDir);
  if ('owner' in claim) {
    const api = ApiClient.overHttp(claim.owner);
    await api.call(rescan);
    return work(api);
  }
  const instance = await openInstance(claim.folder, places, { keepUp: false });
  try {
    await instance.indexed;
    await work(ApiClient.inProcess(instance.app, claim.folder.token));
  } finally {
    await instance.close();
  }
}
