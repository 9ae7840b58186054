import { join } from 'node:path';
import { PLUGIN_DATA } from '../dsh/home.ts';
import { sha1 } from '../dsh/store-files.ts';

export function dockPaths(root: string) {
  const store = join(root, PLUGIN_DATA.dock);
  return {
    store,
    records: join(store, 'records'),
    blobs: join(store, 'blobs'),
    config: join(store, 'config.json'),
    lock: join(store, '.store.lock'),
    journal: join(store, 'pending.json'),
    keys: join(root, 'checkpoint-keys'),
  };
}

export function sessionKey(sessionId: string): string {
  return sha1(sessionId).slice(0, 24);
}

export function recordFolder(root: string, sessionId: string): string {
  return join(root, PLUGIN_DATA.dock, 'records', sessionKey(sessionId));
}

export function recordFile(root: string, sessionId: string, turn: number): string {
  return join(recordFolder(root, sessionId), `${turn}.json`);
}

/** In the order that the plugin tries them. */
export const BLOB_SUFFIXES = ['.dsc', '.zst', ''] as const;

export function blobFile(root: string, hash: string, suffix = ''): string {
  return join(root, PLUGIN_DATA.dock, 'blobs', hash.slice(0, 2), hash + suffix);
}

export function isTemporaryName(name: string): boolean {
  return /^\.dsh-ckpt-.*\.tmp$/.test(name);
}
