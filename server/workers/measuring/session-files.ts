import { relative } from 'node:path';
import { fileKey } from '../../../shared/file-key.ts';
import { mapPath } from '../../domain/recorded-path.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { IndexedSession, Store } from '../../stores/store.ts';
import { statFile } from '../../stores/support/disk.ts';
import { inodeOf } from './walk.ts';

export interface StoredVersion {
  key: string;
  /** Relative to the agent's folder. */
  storeFile: string;
  sizeBytes: number;
  writtenAtMs: number;
}

export interface FileUsage {
  key: string;
  /** Null where the store no longer says. */
  path: string | null;
  plainCopies: boolean;
  /** Oldest first. */
  versions: StoredVersion[];
}

/** The stored versions of each file of a session, by `stat` alone. Content that two files share counts for the first. */
export async function measureSessionFiles(store: Store, session: IndexedSession): Promise<FileUsage[]> {
  const seen = new Set<string>();
  function versionOf(file: string): StoredVersion[] {
    const stat = statFile(file);
    if (stat.state !== 'ok') return [];
    const identity = stat.value.nlink > 1 ? inodeOf(file, stat.value) : file;
    if (seen.has(identity)) return [];
    seen.add(identity);
    const { size, mtimeMs } = stat.value;
    return [
      { key: fileKey(file), storeFile: relative(store.root, file), sizeBytes: size, writtenAtMs: Math.round(mtimeMs) },
    ];
  }
  const backups = (await adapterFor(store.source).usage?.backupsByFile(store, session)) ?? [];
  return backups
    .map(({ path, storeFiles, plainCopies = false }) => ({
      key: fileKey(path ?? storeFiles[0] ?? ''),
      path: path === null ? null : mapPath(store.pathMap, path),
      plainCopies,
      versions: storeFiles.flatMap(versionOf).sort((a, b) => a.writtenAtMs - b.writtenAtMs),
    }))
    .filter(({ versions }) => versions.length > 0);
}
