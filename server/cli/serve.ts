import type { AddressInfo } from 'node:net';
import { getAppearance, putAppearance } from '../../shared/api/appearance.ts';
import { RewindowError } from '../../shared/errors.ts';
import { codeOf } from '../domain/system-error.ts';
import type { ServerAddress } from '../files/data-folder.ts';
import type { AppOptions } from '../http/app.ts';
import { ApiClient } from './api-client.ts';
import { claimOrFind, type Instance, openInstance } from './instance.ts';
import { type PlaceFlags, placesOf } from './places.ts';

/** Fixed, so that bookmarks work. */
export const DEFAULT_PORT = 7394;

export interface ServeFlags extends PlaceFlags {
  port?: number;
}

export interface Serving {
  url: string;
  /** Left out when another process was already serving this data folder. */
  close?(): Promise<void>;
  /** Whether files are being written that must not be left half done. */
  isWriting?(): boolean;
}

const urlOf = ({ origin, token }: ServerAddress): string => `${origin}/?token=${token}`;

export async function serve(flags: ServeFlags, serveSource?: AppOptions['serveSource']): Promise<Serving> {
  const places = await placesOf(flags);
  const claim = await claimOrFind(places.dataDir);
  if ('owner' in claim) return { url: urlOf(claim.owner) };

  let demo: Promise<Serving> | undefined;
  const openDemo = async (): Promise<string> => {
    demo ??= serve({ demo: true });
    const { url } = await demo;
    const { origin, searchParams } = new URL(url);
    const body = await ApiClient.inProcess(instance.app, claim.folder.token).call(getAppearance);
    await ApiClient.overHttp({ origin, token: searchParams.get('token') ?? '' }).call(putAppearance, { body });
    return url;
  };
  const instance: Instance = await openInstance(claim.folder, places, {
    keepUp: true,
    verbose: flags.verbose,
    openDemo,
    serveSource,
  });
  const { app, services, folder } = instance;
  const port = flags.port ?? (flags.demo ? 0 : DEFAULT_PORT);
  try {
    await app.listen({ host: '127.0.0.1', port });
  } catch (error) {
    await instance.close();
    const cause = { EADDRINUSE: 'is in use by another program', EACCES: 'is not open to this user' }[
      codeOf(error) ?? ''
    ];
    if (!cause) throw error;
    throw new RewindowError(
      'cannot_start',
      `Port ${port} ${cause}. Pass --port with another number, or --port 0 for any free one.`,
    );
  }
  const boundPort = (app.server.address() as AddressInfo).port;
  folder.announce(boundPort);
  instance.indexed.catch((error) => services.log.failure('starting', error));
  return {
    url: urlOf({ origin: `http://127.0.0.1:${boundPort}`, token: folder.token }),
    isWriting: () => services.operations.isWriting,
    async close() {
      await Promise.all([instance.close(), demo?.then((sample) => sample.close?.())]);
    },
  };
}
