import { type FSWatcher, watch } from 'node:fs';
import { basename } from 'node:path';

/** Systems cap watches per user, and editors need them too. Folders past this wait for the next periodic pass. */
const MAX_FOLDERS_PER_STORE = 300;

/** Gives hints that a store has changed: one watch per folder, none per file. A hint can be lost, so nothing relies on it. */
export class FolderWatcher {
  private readonly byStore = new Map<string, Map<string, FSWatcher>>();

  constructor(private readonly onHint: (storeId: string) => void) {}

  set(storeId: string, folders: readonly string[]): void {
    const wanted = new Set(folders.slice(0, MAX_FOLDERS_PER_STORE));
    const watchers = this.byStore.get(storeId) ?? new Map<string, FSWatcher>();
    this.byStore.set(storeId, watchers);
    for (const [folder, watcher] of watchers) if (!wanted.has(folder)) watcher.close();
    for (const folder of wanted) {
      if (watchers.has(folder)) continue;
      try {
        const watcher = watch(folder, { persistent: false }, (event, name) => {
          // The folder itself has gone, and a watch stays with the old one. The pass that follows sets a new watch.
          if (event === 'rename' && name === basename(folder)) watcher.close();
          // Our own read-only look at an agent's database touches this side file.
          if (!name?.endsWith('-shm')) this.onHint(storeId);
        });
        const drop = (): void => {
          if (watchers.get(folder) === watcher) watchers.delete(folder);
        };
        watchers.set(folder, watcher.on('error', drop).on('close', drop));
      } catch {
        // The folder has gone or the system is out of watches; the periodic pass covers both.
      }
    }
  }

  close(): void {
    for (const storeId of this.byStore.keys()) this.set(storeId, []);
  }
}
