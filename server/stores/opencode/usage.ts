import { basename, join, relative, sep } from 'node:path';
import { resolveRecorded } from '../../domain/recorded-path.ts';
import type { Claim, FileBackups, UsageClassifier } from '../parts.ts';
import type { IndexedSession, Store } from '../store.ts';
import { isTemporaryPack, looseObjectFiles } from '../support/git-folder.ts';
import { DIFF_CACHES, distinctSessions, type Place, takeInventory } from './inventory.ts';
import type { Profile } from './profile.ts';
import type { Cursor } from './scan.ts';
import { ownStoresOf, Snapshots } from './snapshot-stores.ts';
import type { Locator } from './turn-draft.ts';

export async function classify(profile: Profile, store: Store): Promise<UsageClassifier> {
  const inventory = takeInventory(profile, store);
  const sessions = distinctSessions(inventory);
  const ids = new Set(sessions.map(({ record }) => record.id));
  const owned = (name = '') => [basename(name, '.json')].filter((id) => ids.has(id));
  const claims = new Map<string, Claim>(
    inventory.stores.map(({ gitDir, workTree }) => [
      gitDir,
      { category: 'checkpoints', owners: [], workspace: workTree ?? undefined },
    ]),
  );
  for (const session of sessions) {
    for (const { gitDir } of ownStoresOf(inventory.stores, session)) claims.get(gitDir)?.owners.push(session.record.id);
  }
  return {
    databases: inventory.databases,
    claim(file) {
      const [top = '', second = '', third = '', fourth] = relative(store.root, file).split(sep);
      if (inventory.databases.includes(file.replace(/-wal$/, ''))) return { category: 'transcripts', owners: [] };
      if (['log', 'tool-output', 'shell'].includes(top)) return { category: 'logs', owners: [] };
      if (top === 'snapshot') {
        const project = join(store.root, top, second);
        const claim = claims.get(join(project, third)) ??
          claims.get(project) ?? { category: 'checkpoints', owners: [] };
        return isTemporaryPack(file) ? { ...claim, category: 'temporary', owners: [] } : claim;
      }
      if (top !== 'storage') return undefined;
      if (DIFF_CACHES.includes(second)) return { category: 'checkpoints', owners: owned(third) };
      if (!['session', 'message', 'part'].includes(second)) return undefined;
      return { category: 'transcripts', owners: owned(second === 'session' ? fourth : third) };
    },
  };
}

/** Only loose objects belong to one file; a pack mixes them all. */
export async function backupsByFile(
  store: Store,
  { entry, scan }: IndexedSession<Place, Cursor, Locator>,
): Promise<FileBackups[]> {
  const snapshots = new Snapshots(store, entry.place.gitDirs);
  const idsByPath = new Map<string, Set<string>>();
  try {
    for (const { before, after, root } of scan.turns.map(({ locator }) => locator)) {
      if (!before || !after) continue;
      const changes = await snapshots.first((repository) => repository.changedPaths(before, after));
      for (const change of changes.state === 'ok' ? changes.value : []) {
        const path = resolveRecorded(root, change.path);
        const ids = idsByPath.get(path) ?? new Set();
        for (const side of [change.before, change.after]) if (side) ids.add(side.id);
        idsByPath.set(path, ids);
      }
    }
  } finally {
    await snapshots.close();
  }
  const filesOf = (id: string) => entry.place.gitDirs.flatMap((gitDir) => looseObjectFiles(gitDir, id));
  return [...idsByPath]
    .map(([path, ids]) => ({ path, storeFiles: [...ids].flatMap(filesOf) }))
    .filter(({ storeFiles }) => storeFiles.length > 0);
}
