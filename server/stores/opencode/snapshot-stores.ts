import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { mapPath, relativeInside } from '../../domain/recorded-path.ts';
import type { GitFailure, GitRead } from '../../git/objects.ts';
import { openRepository, type Repository } from '../../git/repository.ts';
import type { Store } from '../store.ts';
import { type Read, readText } from '../support/disk.ts';
import { StampedCache } from '../support/file-stamps.ts';
import type { Survey } from '../support/survey.ts';
import { isOlderThan, type ListedSession, type SessionRecord } from './records.ts';

/** A git directory that all sessions of one work tree share. */
export interface SnapshotStore {
  gitDir: string;
  projectId: string;
  /** The hash of the work tree's path. Null for the flat layout of 1.1, inside which newer stores are made. */
  name: string | null;
  workTree: string | null;
}

export const isStoreName = (name: string): boolean => /^[0-9a-f]{40}$/.test(name);
export const storeNameOf = (workTree: string): string => createHash('sha1').update(workTree).digest('hex');

const configs = new StampedCache<Read<string>>();

function workTreeOf(gitDir: string): string | null {
  const file = join(gitDir, 'config');
  const config = configs.get(file, () => readText(file));
  const value = config.state === 'ok' ? /^[ \t]*worktree[ \t]*=(.*)$/im.exec(config.value)?.[1]?.trim() : undefined;
  return value?.replace(/\\(.)|"/g, '$1') || null;
}

export function listSnapshotStores(survey: Survey, root: string): SnapshotStore[] {
  return survey.folderNames(join(root, 'snapshot')).flatMap((projectId) => {
    const folder = join(root, 'snapshot', projectId);
    const names: (string | null)[] = survey.folderNames(folder).filter(isStoreName);
    if (existsSync(join(folder, 'HEAD'))) names.push(null);
    return names.map((name) => {
      const gitDir = join(folder, name ?? '');
      return { gitDir, projectId, name, workTree: workTreeOf(gitDir) };
    });
  });
}

/** The stores that may hold a session's trees, the likeliest first. A project's id changes when it gains a remote. */
export function storesOf(stores: SnapshotStore[], { directory, projectId }: SessionRecord): SnapshotStore[] {
  const name = storeNameOf(directory);
  const isOwn = (store: SnapshotStore) => store.projectId === projectId;
  const holds = (store: SnapshotStore) => store.workTree !== null && relativeInside(store.workTree, directory) !== null;
  return stores
    .filter((store) => store.name === name || holds(store) || (isOwn(store) && !(store.name && store.workTree)))
    .sort((a, b) => Number(isOwn(b)) - Number(isOwn(a)) || (b.workTree?.length ?? 0) - (a.workTree?.length ?? 0));
}

/** Rules out a store of some folder above the session's, such as the home folder, and a flat one that it never used. */
export function ownStoresOf(stores: SnapshotStore[], { record, place }: ListedSession): SnapshotStore[] {
  return storesOf(stores, record).filter(({ name, workTree, projectId }) => {
    if (name === null && place.kind !== 'json' && !isOlderThan(record.version, 1, 19)) return false;
    return projectId === record.projectId || workTree === record.directory || workTree === null;
  });
}

/** Committed content is borrowed from the project's own repository, which a path map may have moved. */
export function openSnapshotStore(store: Store, gitDir: string): Promise<GitRead<Repository>> {
  const listed = readText(join(gitDir, 'objects', 'info', 'alternates'));
  const recorded = listed.state === 'ok' ? listed.value.split(/\r?\n/).filter(Boolean) : [];
  const alternates = recorded.map((path) => mapPath(store.pathMap, path)).filter((path) => !recorded.includes(path));
  // Kilo borrows from a folder inside the store too, by an absolute path that a copy of the store outlives.
  return openRepository(gitDir, { alternates: [...alternates, ...[join(gitDir, 'seed-objects')].filter(existsSync)] });
}

/** A session's stores, each opened when it is first needed. */
export class Snapshots {
  readonly #store: Store;
  readonly #gitDirs: string[];
  readonly #opened = new Map<string, Promise<GitRead<Repository>>>();

  constructor(store: Store, gitDirs: string[]) {
    this.#store = store;
    this.#gitDirs = gitDirs;
  }

  /** The first store that answers, or else the most telling failure. */
  async first<Value>(
    read: (repository: Repository) => Promise<GitRead<Value>>,
    gitDirs = this.#gitDirs,
  ): Promise<GitRead<Value>> {
    let failure: GitFailure = { state: 'missing', detail: 'No snapshot store has it.' };
    for (const gitDir of gitDirs) {
      const opening = this.#opened.get(gitDir) ?? openSnapshotStore(this.#store, gitDir);
      this.#opened.set(gitDir, opening);
      const opened = await opening;
      const result = opened.state === 'ok' ? await read(opened.value) : opened;
      if (result.state === 'ok') return result;
      if (failure.state === 'missing') failure = result;
    }
    return failure;
  }

  async close(): Promise<void> {
    for (const opened of await Promise.all(this.#opened.values()))
      if (opened.state === 'ok') await opened.value.close();
  }
}
