import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { resolveRecorded } from '../../domain/recorded-path.ts';
import { optionPath } from '../dsh/home.ts';
import { claimAgentFile, foldersOutside, segmentsBelow } from '../dsh/usage.ts';
import type { FileBackups, UsageClassifier } from '../parts.ts';
import type { IndexedSession, Store } from '../store.ts';
import { copiedFiles, copiesRoot, copyFolder, MANIFEST, workspaceKey } from './copies.ts';
import { isLoss } from './provider.ts';
import { DATABASE_OPTION, isCopyRef, type RewindRecord, readRecords, recordsOf, tableFile } from './records.ts';

const isCopy = ({ provider }: RewindRecord) => provider === 'copy';

export async function classifyRewind(store: Store): Promise<UsageClassifier> {
  const { bySession } = readRecords(store);
  const copies = [...bySession.values()].flatMap(({ records }) => records.filter(isCopy));
  const byRef = new Map(copies.map((record) => [record.ref, record]));
  const roots = [...new Set([copiesRoot(store), ...copies.map((record) => copiesRoot(store, record))])];
  // A configured folder may hold other things too, so only what is below a workspace's key is measured.
  const keyed = new Set(copies.map((record) => join(copiesRoot(store, record), workspaceKey(record.cwd))));
  const databases = [optionPath(store, DATABASE_OPTION) ?? []].flat();
  const tables = [tableFile(store.root), ...databases];
  return {
    databases,
    extraFolders: foldersOutside(store.root, [...keyed]),
    claim(file) {
      if (tables.includes(file)) return { category: 'checkpoints', owners: [...bySession.keys()] };
      for (const root of roots) {
        const [, name = ''] = segmentsBelow(root, file);
        if (isCopyRef(name)) return { category: 'checkpoints', owners: [byRef.get(name)?.sessionId ?? []].flat() };
        if (isCopyRef(name.replace(/\.tmp$/, ''))) return { category: 'temporary', owners: [] };
      }
      return claimAgentFile(segmentsBelow(store.root, file));
    },
  };
}

/** What the git provider keeps is in the user's own repository, and is not the agent's to measure. */
export async function rewindBackups(store: Store, { entry }: IndexedSession): Promise<FileBackups[]> {
  // An unchanged file is a link to its last copy, so one name stands for each version.
  const versions = new Map<string, Map<string, string>>();
  for (const record of recordsOf(readRecords(store), entry.nativeId).filter(isCopy)) {
    const folder = copyFolder(store, record);
    const files = copiedFiles({ folder, cwd: record.cwd });
    for (const [relative, { size, mtimeMs, hash }] of isLoss(files) ? [] : files) {
      if (relative === MANIFEST) continue;
      const path = resolveRecorded(record.cwd, relative);
      const version = size === undefined ? folder : `${size}:${mtimeMs}:${hash}`;
      versions.set(path, (versions.get(path) ?? new Map()).set(version, join(folder, relative)));
    }
  }
  return Array.from(versions, ([path, files]) => ({
    path,
    storeFiles: [...files.values()].filter((file) => existsSync(file)),
  }));
}
