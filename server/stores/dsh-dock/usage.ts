import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { PLUGIN_DATA } from '../dsh/home.ts';
import { isSha1 } from '../dsh/store-files.ts';
import { addTo, claimAgentFile, segmentsBelow } from '../dsh/usage.ts';
import type { FileBackups, UsageClassifier } from '../parts.ts';
import type { IndexedSession, Store } from '../store.ts';
import { hashOfBlobName } from './blobs.ts';
import { BLOB_SUFFIXES, blobFile, isTemporaryName, recordFolder } from './layout.ts';
import { hashesOf, readRecordFolder, recordFolders, sessionIdOf } from './records.ts';

export async function classifyDock({ root }: Store): Promise<UsageClassifier> {
  // By the name of a record folder, or by the hash of a blob.
  const owners = new Map<string, Set<string>>();
  for (const folder of recordFolders(root, []).map(readRecordFolder)) {
    const id = sessionIdOf(folder);
    if (id === undefined) continue;
    addTo(owners, basename(folder.folder), id);
    for (const { record } of folder.records) for (const hash of hashesOf(record)) addTo(owners, hash, id);
  }
  return {
    claim(file) {
      const segments = segmentsBelow(root, file);
      const [top, area, shard = '', name = ''] = segments;
      if (top !== PLUGIN_DATA.dock) return claimAgentFile(segments);
      if (isTemporaryName(basename(file))) return { category: 'temporary', owners: [] };
      if (area !== 'records' && area !== 'blobs') return undefined;
      const key = area === 'records' ? shard : (hashOfBlobName(name) ?? '');
      return { category: 'checkpoints', owners: [...(owners.get(key) ?? [])] };
    },
  };
}

export async function dockBackups({ root }: Store, { entry }: IndexedSession): Promise<FileBackups[]> {
  const hashes = new Map<string, Set<string>>();
  for (const { record } of readRecordFolder(recordFolder(root, entry.nativeId)).records) {
    for (const { path, beforeSha, afterSha } of record.files) {
      for (const hash of [beforeSha, afterSha]) if (hash && isSha1(hash)) addTo(hashes, path, hash);
    }
  }
  const filesOf = (hash: string) => BLOB_SUFFIXES.map((suffix) => blobFile(root, hash, suffix)).filter(existsSync);
  return Array.from(hashes, ([path, ofPath]) => ({ path, storeFiles: [...ofPath].flatMap(filesOf) }));
}
