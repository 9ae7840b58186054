import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { resolveRecorded } from '../../domain/recorded-path.ts';
import { isSha1 } from '../dsh/store-files.ts';
import { addTo, claimAgentFile, foldersOutside, segmentsBelow } from '../dsh/usage.ts';
import type { FileBackups, UsageClassifier } from '../parts.ts';
import type { IndexedSession, Store } from '../store.ts';
import { isTemporaryName, layoutOf, objectFile } from './layout.ts';
import type { SnapshotsPlace } from './listing.ts';
import { hashesOf, readSnapshotFolder, sessionFolders, sessionIdOf } from './records.ts';

export async function classifySnapshots(store: Store): Promise<UsageClassifier> {
  const layout = layoutOf(store);
  // By the name of a session's folder, or by the hash of an object.
  const owners = new Map<string, Set<string>>();
  for (const path of sessionFolders(layout, [])) {
    const folder = readSnapshotFolder(path);
    const id = sessionIdOf(folder);
    addTo(owners, basename(path), id);
    for (const { record } of folder.snapshots) for (const hash of hashesOf(record)) addTo(owners, hash, id);
  }
  const ownersOf = (key = '') => [...(owners.get(key) ?? [])];
  return {
    extraFolders: foldersOutside(store.root, [layout.folder]),
    claim(file) {
      const [area, first = '', second] = segmentsBelow(layout.folder, file);
      if (!area) return claimAgentFile(segmentsBelow(store.root, file));
      if (isTemporaryName(basename(file))) return { category: 'temporary', owners: [] };
      if (area === 'objects') return { category: 'checkpoints', owners: ownersOf(second) };
      if (area === 'sessions' && second) return { category: 'checkpoints', owners: ownersOf(first) };
      if (area === 'journal') return { category: 'logs', owners: ownersOf(basename(first, '.jsonl')) };
      return { category: 'other', owners: [] };
    },
  };
}

export async function snapshotBackups(store: Store, { entry }: IndexedSession<SnapshotsPlace>): Promise<FileBackups[]> {
  const { objects } = layoutOf(store);
  const files = new Map<string, Set<string>>();
  for (const { record } of readSnapshotFolder(entry.place.folder).snapshots) {
    for (const [path, hash] of record.changes) {
      if (hash && isSha1(hash)) addTo(files, resolveRecorded(record.cwd, path), objectFile(objects, hash));
    }
  }
  return Array.from(files, ([path, ofPath]) => ({ path, storeFiles: [...ofPath].filter((file) => existsSync(file)) }));
}
