import { join } from 'node:path';
import { z } from 'zod';
import { configuredFolder, optionPath, PLUGIN_DATA } from '../dsh/home.ts';
import { cachedByStamp } from '../dsh/store-files.ts';
import type { Store } from '../store.ts';
import { readJson } from '../support/disk.ts';

export const FOLDER_OPTION = 'snapshotFolder';
export const MANIFEST_NAME = '.manifest.json';
const DEFAULT_KEPT = 200;

const Boot = z.object({
  version: z.string().optional().catch(undefined),
  config: z
    .object({
      root: z.string().optional().catch(undefined),
      maxSnapshotsPerSession: z.int().positive().optional().catch(undefined),
    })
    .optional()
    .catch(undefined),
});

const readBoot = cachedByStamp((file) => readJson(file, Boot));

export function pathsBelow(folder: string) {
  return {
    folder,
    sessions: join(folder, 'sessions'),
    manifest: join(folder, 'sessions', MANIFEST_NAME),
    objects: join(folder, 'objects'),
    index: join(folder, 'index'),
    ignore: join(folder, 'ignore'),
    journal: join(folder, 'journal'),
    restore: join(folder, 'restore'),
    lock: join(folder, '.store.lock'),
  };
}

export type Layout = ReturnType<typeof layoutOf>;

/** Where the store is, and what the plugin said of itself at its last start. */
export function layoutOf(store: Store) {
  const read = readBoot(join(store.root, PLUGIN_DATA.snapshots, 'boot.json'));
  const { version, config } = read.state === 'ok' ? read.value : {};
  const folder = optionPath(store, FOLDER_OPTION) ?? configuredFolder(store, config?.root || PLUGIN_DATA.snapshots);
  return {
    ...pathsBelow(folder),
    isElsewhere: folder !== join(store.root, PLUGIN_DATA.snapshots),
    version,
    keptRecords: config?.maxSnapshotsPerSession ?? DEFAULT_KEPT,
    problems: read.state === 'failed' ? [read.problem] : [],
  };
}

export function folderName(sessionId: string): string {
  return sessionId.replace(/[^\w.-]/g, '_').slice(0, 120);
}

export function objectFile(objects: string, hash: string): string {
  return join(objects, hash.slice(0, 2), hash);
}

export function isTemporaryName(name: string): boolean {
  return /\.tmp-\d+-/.test(name);
}
