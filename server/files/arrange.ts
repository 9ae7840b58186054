import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { DiskChange, FileSwap } from './disk-change.ts';
import { entryAt, isInside } from './obstacle.ts';
import { entriesBelow, folded, foldersAbove } from './rivals.ts';

/** Which folders came with the files that go, and so go with the last of them. */
export interface NewFolders {
  paths?: string[];
  /** Any inside the workspace that was made since. */
  sinceMs?: number;
}

/** The changes that make a folder which need not hold any file. */
export const foldersToMake = (path: string): DiskChange[] =>
  [path, ...foldersAbove(path)]
    .filter((folder) => !entryAt(folder))
    .sort()
    .map((folder) => ({ type: 'folder', path: folder, exists: true }));

const isFolder = (path: string): boolean => entryAt(path)?.isDirectory() ?? false;

/** Deepest first. */
function foldersLeftEmpty(
  deletes: FileSwap[],
  writes: FileSwap[],
  { paths = [], sinceMs = Infinity }: NewFolders,
): string[] {
  const needed = new Set(writes.flatMap(({ path }) => foldersAbove(path)));
  const wantedNames = new Set([...needed].map(folded));
  const replaced = writes.flatMap(({ path }) =>
    isFolder(path) ? [path, ...entriesBelow(path).flatMap((entry) => (entry.isFolder ? entry.path : []))] : [],
  );
  const above = deletes.flatMap(({ path, within }) =>
    foldersAbove(path).filter((folder) => within !== null && folder !== within && isInside(within, folder)),
  );
  // A disk that keeps no time of birth gives zero.
  const isNew = (folder: string): boolean =>
    (entryAt(folder)?.birthtimeMs || Infinity) >= sinceMs && sinceMs < Infinity;
  const going = [...new Set(above)].filter((folder) => isNew(folder) || wantedNames.has(folded(folder)));
  const gone = new Set(deletes.map(({ path }) => path));
  return [...new Set([...paths, ...replaced, ...going])]
    .sort((a, b) => b.length - a.length)
    .filter((folder) => {
      const isEmptied =
        !needed.has(folder) && isFolder(folder) && readdirSync(folder).every((name) => gone.has(join(folder, name)));
      return isEmptied && gone.add(folder);
    });
}

/** Puts changes of files in an order that works, with the folders that they take away and need. */
export function arranged(swaps: FileSwap[], newFolders: NewFolders): DiskChange[] {
  const [deletes, writes] = [swaps.filter(({ to }) => !to), swaps.filter(({ to }) => to)];
  const emptied = foldersLeftEmpty(deletes, writes, newFolders);
  const gone = new Set([...deletes.map(({ path }) => path), ...emptied].map(folded));
  const isMissing = (folder: string): boolean =>
    !entryAt(folder) || [folder, ...foldersAbove(folder)].some((each) => gone.has(folded(each)));
  const missing = [...new Set(writes.flatMap(({ path }) => foldersAbove(path)))].filter(isMissing).sort();
  const setFolder = (exists: boolean) => (path: string) => ({ type: 'folder', path, exists }) as const;
  return [...deletes, ...emptied.map(setFolder(false)), ...missing.map(setFolder(true)), ...writes];
}
