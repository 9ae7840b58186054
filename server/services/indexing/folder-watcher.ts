import { type FSWatcher, realpathSync, watch } from 'node:fs';
import { basename, isAbsolute, relative, sep } from 'node:path';
import { nearestExisting } from '../../files/obstacle.ts';

/** Systems cap watches per user, and editors need them too. Folders past this wait for the next periodic pass. */
const MAX_FOLDERS_PER_STORE = 300;

interface Watch {
  /** The wanted folder or, until that exists, the nearest one above it. */
  watched: string;
  watcher: FSWatcher;
}

/** Gives hints that a store has changed: one watch per folder, none per file. A hint can be lost, so nothing relies on it. */
export class FolderWatcher {
  private readonly byStore = new Map<string, Map<string, Watch>>();

  constructor(private readonly onHint: (storeId: string) => void) {}

  /** True when a watch is new, and so has missed whatever was written before this call. */
  set(storeId: string, folders: readonly string[]): boolean {
    const wanted = new Set(folders.slice(0, MAX_FOLDERS_PER_STORE));
    const watches = this.byStore.get(storeId) ?? new Map<string, Watch>();
    this.byStore.set(storeId, watches);
    for (const [folder, { watcher }] of watches) if (!wanted.has(folder)) watcher.close();
    let added = false;
    for (const folder of wanted) {
      const before = watches.get(folder);
      if (before?.watched === folder) continue;
      try {
        const watched = nearestExisting(folder);
        if (before?.watched === watched) continue;
        before?.watcher.close();
        const watcher = this.open(storeId, folder, watched);
        const drop = (): void => {
          if (watches.get(folder)?.watcher === watcher) watches.delete(folder);
        };
        watches.set(folder, { watched, watcher: watcher.on('error', drop).on('close', drop) });
        added = true;
      } catch {
        // The folder has gone or the system is out of watches; the periodic pass covers both.
      }
    }
    return added;
  }

  close(): void {
    for (const storeId of this.byStore.keys()) this.set(storeId, []);
  }

  private open(storeId: string, folder: string, watched: string): FSWatcher {
    // A folder above may be the user's home, where only one name is our business.
    const [awaited] = relative(watched, folder).split(sep);
    // On Windows, libuv aborts on a short name such as RUNNER~1.
    const real = realpathSync.native(watched);
    const watcher = watch(real, { persistent: false }, (event, name) => {
      // The folder itself has gone, and a watch stays with the old one. The pass that follows sets a new watch.
      // Windows reports that by the whole path, without end.
      const gone = event === 'rename' && (name === basename(real) || isAbsolute(name ?? ''));
      if (gone) watcher.close();
      // Our own read-only look at an agent's database touches its `-shm` file.
      if (gone || (awaited ? name === awaited : !name?.endsWith('-shm'))) this.onHint(storeId);
    });
    return watcher;
  }
}
