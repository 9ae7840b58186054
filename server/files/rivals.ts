import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { entryAt } from './obstacle.ts';

/** As a disk that ignores case compares names. */
export const folded = (path: string): string => path.normalize().toLowerCase();

/** The nearest first. */
export function foldersAbove(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...foldersAbove(parent)];
}

export function entriesBelow(folder: string): { path: string; isFolder: boolean }[] {
  // Reading recursively in one call would follow links on some versions of Node.
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const [path, isFolder] = [join(folder, entry.name), entry.isDirectory()];
    return [{ path, isFolder }, ...(isFolder ? entriesBelow(path) : [])];
  });
}

/** Whether the disk spells it so, as far as it differs from its twin. */
function isSpelledSo(path: string, twin: string): boolean {
  if (path === twin) return true;
  const isListed = readdirSync(dirname(path)).some((name) => name.normalize() === basename(path).normalize());
  return isListed && isSpelledSo(dirname(path), dirname(twin));
}

/**
 * Of the files of one change, some cannot be on disk together: a file and what lies in a folder of its name, or two
 * spellings of one name where the disk ignores case.
 */
export class Rivals {
  private readonly paths: Set<string>;
  private readonly folders: Set<string>;
  private readonly spellings = new Map<string, string[]>();

  constructor(places: readonly { path: string }[]) {
    this.paths = new Set(places.map(({ path }) => path));
    this.folders = new Set([...this.paths].flatMap(foldersAbove));
    for (const path of this.paths)
      this.spellings.set(folded(path), [...(this.spellings.get(folded(path)) ?? []), path]);
  }

  /** Where a rival has its place just now, the files that must go before it can be there. */
  inPlaceOf(path: string): string[] | undefined {
    const above = foldersAbove(path).findLast(
      (folder) => this.paths.has(folder) && entryAt(folder)?.isDirectory() === false,
    );
    if (above) return [above];
    if (this.folders.has(path) && entryAt(path)?.isDirectory()) {
      return entriesBelow(path).flatMap((entry) => (entry.isFolder ? [] : entry.path));
    }
    const twin = this.spellings.get(folded(path))?.find((other) => other !== path);
    return twin && entryAt(path) && !isSpelledSo(path, twin) ? [twin] : undefined;
  }
}
