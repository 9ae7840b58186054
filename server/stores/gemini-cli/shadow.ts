import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { type GitRead, objectIdOf } from '../../git/objects.ts';
import { openRepository, type Repository } from '../../git/repository.ts';
import { stampOf } from '../support/file-stamps.ts';

const EMPTY_TREE = objectIdOf('tree', Buffer.alloc(0));

/** A commit of the whole workspace, taken as an edit's approval dialog appeared. Its time is in whole seconds. */
export interface Snapshot {
  id: string;
  atMs: number;
}

const timelines = new LRUCache<string, { stamp: string; snapshots: Snapshot[] }>({ max: 1000 });

/** Oldest first, without the empty commit that a repository starts with. Git runs only when the branch has moved. */
export async function readSnapshots(gitDir: string): Promise<GitRead<Snapshot[]>> {
  const stamp = stampOf(...['refs/heads', 'refs/heads/main', 'packed-refs', 'objects'].map((it) => join(gitDir, it)));
  const known = timelines.get(gitDir);
  if (known?.stamp === stamp) return { state: 'ok', value: known.snapshots };
  const opened = await openRepository(gitDir);
  if (opened.state !== 'ok') return opened;
  const commits = await opened.value.commits().finally(() => opened.value.close());
  if (commits.state !== 'ok' && commits.state !== 'missing') return commits;
  const snapshots = (commits.state === 'ok' ? commits.value : [])
    .filter(({ parents, tree }) => parents.length > 0 || tree !== EMPTY_TREE)
    .map(({ id, committedAtMs }) => ({ id, atMs: committedAtMs }))
    .reverse();
  timelines.set(gitDir, { stamp, snapshots });
  return { state: 'ok', value: snapshots };
}

/** How many were taken at or before a moment. */
export function countUpTo(snapshots: Snapshot[], atMs: number): number {
  let [low, high] = [0, snapshots.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((snapshots[middle]?.atMs ?? 0) <= atMs) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const lastUpTo = (snapshots: Snapshot[], atMs: number): Snapshot | undefined =>
  snapshots[countUpTo(snapshots, atMs) - 1];

export const firstAfter = (snapshots: Snapshot[], atMs: number): Snapshot | undefined =>
  snapshots[countUpTo(snapshots, atMs)];

/** Opens the repository when it is first needed. */
export class Shadow {
  readonly #gitDir: string | null;
  #opening: Promise<GitRead<Repository>> | undefined;

  constructor(gitDir: string | null) {
    this.#gitDir = gitDir;
  }

  async open(): Promise<GitRead<Repository>> {
    if (!this.#gitDir) return { state: 'missing', detail: 'The workspace has no snapshots.' };
    this.#opening ??= openRepository(this.#gitDir);
    return this.#opening;
  }

  /** With `/`, from the workspace. None where git cannot say. Without `to`, every file of `from`. */
  async changedPaths(from: Snapshot | undefined, to: Snapshot | undefined | null): Promise<string[]> {
    if (!from || to === undefined || from === to) return [];
    const opened = await this.open();
    const changes = opened.state === 'ok' ? await opened.value.changedPaths(from.id, to?.id ?? null) : opened;
    return changes.state === 'ok' ? changes.value.map(({ path }) => path) : [];
  }

  async close(): Promise<void> {
    const opened = await this.#opening;
    if (opened?.state === 'ok') await opened.value.close();
  }
}
