import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isNativePath, mapPath, relativeInside, resolveRecorded, rulesOf } from '../../domain/recorded-path.ts';
import { openWorkTree, type Repository } from '../../git/repository.ts';
import type { RecordedSide, Store } from '../store.ts';
import { readText } from '../support/disk.ts';
import { hasCrlf, mayBeFolded } from '../support/line-endings.ts';
import { workspaceSide } from '../support/sides.ts';
import { inferredSide, sideInTree } from '../support/tree-sides.ts';

/** A commit, and since when it was checked out. Git keeps whole seconds. */
export interface Head {
  id: string;
  sinceMs: number;
}

interface Opened {
  repository: Repository;
  prefix: string;
  /** Newest first. */
  heads: Head[];
}

/** History is followed back this far where there is no reflog. */
const MOST_COMMITS = 2000;
const MOST_FILES = 20_000;

/** Spares a project that has no repository the start of a process. */
const hasGitAbove = (folder: string): boolean =>
  existsSync(join(folder, '.git')) || (dirname(folder) !== folder && hasGitAbove(dirname(folder)));

function headsInReflog(gitDir: string): Head[] {
  const log = readText(join(gitDir, 'logs', 'HEAD'));
  const moves = log.state === 'ok' ? [...log.value.matchAll(/^\w+ (\w+) [^\t\n]*> (\d+) [+-]\d+/gm)] : [];
  return moves.map(([, id = '', seconds]) => ({ id, sinceMs: Number(seconds) * 1000 })).reverse();
}

/** The project's own repository, as a witness of what its files held. It is opened when first asked. */
export class ProjectGit {
  readonly #store: Pick<Store, 'pathMap'>;
  readonly #workspace: string;
  #opened: Promise<Opened | undefined> | undefined;
  /** The commit that the history goes on with, beyond the oldest of `heads`. */
  #further: string | undefined;

  constructor(store: Pick<Store, 'pathMap'>, workspace: string) {
    this.#store = store;
    this.#workspace = workspace;
  }

  /** The commit that was checked out at that time, and the next one. */
  async headsAround(atMs: number): Promise<{ before?: Head; after?: Head }> {
    const { repository, heads = [] } = (await this.#open()) ?? {};
    while (repository && this.#further && heads.length < MOST_COMMITS && (heads.at(-1)?.sinceMs ?? Infinity) > atMs) {
      const commit = await repository.readCommit(this.#further);
      this.#further = commit.state === 'ok' ? commit.value.parents[0] : undefined;
      if (commit.state === 'ok') heads.push({ id: commit.value.id, sinceMs: commit.value.committedAtMs });
    }
    const index = heads.findIndex(({ sinceMs }) => sinceMs <= atMs);
    return { before: heads[index], after: index < 0 ? heads.at(-1) : heads[index - 1] };
  }

  async sideAt(head: Head | undefined, path: string): Promise<RecordedSide | undefined> {
    const place = await this.#placeOf(path);
    if (!head || !place?.treePath) return undefined;
    const now = workspaceSide(this.#store, path).side;
    const side = await sideInTree(place.repository, head.id, place.treePath, () => now);
    if (side.state !== 'present') return inferredSide(side, 'not-tracked-by-git');
    // `core.autocrlf` converts without an attribute, and is the default on Windows.
    const isConverted =
      now.state === 'present'
        ? now.bytes.includes(10) && side.bytes.includes(10) && hasCrlf(now.bytes) !== hasCrlf(side.bytes)
        : rulesOf(path).sep === '\\' && mayBeFolded(side.bytes);
    return inferredSide(side, isConverted ? 'git-filters' : undefined);
  }

  /** The commit's files at or below the path. */
  async filesAt(head: Head | undefined, path: string): Promise<string[]> {
    const place = await this.#placeOf(path);
    if (!head || !place) return [];
    const { repository, treePath } = place;
    const entry = treePath ? await repository.entryAt(head.id, treePath) : undefined;
    if (entry && (entry.state !== 'ok' || !entry.value)) return [];
    if (entry?.value && entry.value.kind !== 'tree') return [path];
    const files = await repository.changedPaths(null, entry?.value?.id ?? head.id);
    if (files.state !== 'ok' || files.value.length > MOST_FILES) return [];
    return files.value.flatMap((file) => (file.after?.kind === 'submodule' ? [] : resolveRecorded(path, file.path)));
  }

  async close(): Promise<void> {
    await (await this.#opened)?.repository.close();
  }

  async #placeOf(path: string) {
    const inside = relativeInside(this.#workspace, path);
    const opened = inside === null ? undefined : await this.#open();
    return opened && { repository: opened.repository, treePath: (opened.prefix + inside).replace(/\/$/, '') };
  }

  #open(): Promise<Opened | undefined> {
    this.#opened ??= this.#openOnce(mapPath(this.#store.pathMap, this.#workspace));
    return this.#opened;
  }

  async #openOnce(folder: string): Promise<Opened | undefined> {
    const found = isNativePath(folder) && hasGitAbove(folder) ? await openWorkTree(folder) : undefined;
    if (found?.state !== 'ok') return undefined;
    const { repository, prefix, gitDir } = found.value;
    const heads = headsInReflog(gitDir);
    const tip = heads.length === 0 ? await repository.resolveRef('HEAD') : undefined;
    this.#further = tip?.state === 'ok' ? tip.value : undefined;
    return { repository, prefix, heads };
  }
}
