import { listStores } from '../../shared/api/status.ts';
import { findWorkspace, type Named, resolveName } from '../../shared/api/workspace.ts';
import { RewindowError } from '../../shared/errors.ts';
import type { ApiClient } from './api-client.ts';
import { localPath } from './places.ts';

// What the user typed, as the API knows it.

export const named = (api: ApiClient, name: string, kind?: Named['kind']): Promise<Named> =>
  api.call(resolveName, { query: { name, kind, folder: process.cwd() } });

export const checkpointNamed = async (api: ApiClient, name: string): Promise<string> =>
  (await named(api, name, 'checkpoint')).id;

export const workspaceAround = (api: ApiClient, path = '.') =>
  api.call(findWorkspace, { query: { path: localPath(path) } });

/** A store's name, or enough of its start to tell. */
export async function sourceNamed(api: ApiClient, name: string | undefined): Promise<string | undefined> {
  if (name === undefined) return undefined;
  const all = (await api.call(listStores)).sources.map(({ source }) => source);
  const [only, ...others] = all.includes(name) ? [name] : all.filter((source) => source.startsWith(name.toLowerCase()));
  if (only && others.length === 0) return only;
  throw new RewindowError(
    'bad_request',
    `No one store is called "${name}". Choose from ${(only ? [only, ...others] : all).join(', ')}.`,
  );
}
