import { appendFileSync, mkdirSync, readdirSync, rmdirSync, rmSync, unlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { RewindowError } from '../../shared/errors.ts';
import { causeOf } from '../domain/system-error.ts';
import { readObject, type VaultPlace } from '../vault/objects.ts';
import {
  flush,
  patiently,
  removeTemporaryOf,
  setModified,
  writeAtomically,
  writeInPlace,
  writeLink,
} from './atomic-write.ts';
import { type Branch, setBranch } from './branch.ts';
import { type FilePlace, type FileState, hasContent, hasState, readFileState } from './file-state.ts';
import { copyEntry, firstClash, moveTree } from './move-tree.ts';
import { entryAt } from './obstacle.ts';
import { Rivals } from './rivals.ts';
import { MANIFEST } from './trash.ts';
import { setWorktree, type Worktree } from './worktree.ts';

export interface FileSwap extends FilePlace {
  type: 'file';
  from: FileState | null;
  to: FileState | null;
  /** One of the files of a continued conversation, which come and go together. */
  ofNewSession?: true;
}

interface ToTrash {
  type: 'trash' | 'copy';
  path: string;
  /** Its place below the trash folder. */
  slot: string;
  parentMtimeMs: number;
}

/** One entry of the journal. It is written before it is performed, and can be reverted however far it got. */
export type DiskChange =
  | FileSwap
  | ToTrash
  | { type: 'folder'; path: string; exists: boolean }
  | { type: 'purge'; path: string }
  | ({ type: 'branch'; exists: boolean } & Branch)
  | ({ type: 'worktree'; exists: boolean } & Worktree);

export interface OwnFolders {
  vault: VaultPlace;
  trashDir: string;
}

const changedMeanwhile = (path: string) => new RewindowError('conflict', `${path} has changed in the meantime.`);

function putFile(place: FilePlace, state: FileState | null, vault: VaultPlace): void {
  if (state === null) {
    patiently(() => unlinkSync(place.path));
    return;
  }
  const bytes = readObject(vault, state.contentId);
  if (!bytes) throw new RewindowError('content_unavailable', `The vault's copy of ${place.path} is gone or damaged.`);
  const write = state.link ? writeLink : place.within === null ? writeAtomically : writeInPlace;
  write(place.path, bytes, state);
  if (!hasContent(readFileState(place), state)) {
    throw new RewindowError('conflict', `${place.path} does not hold the bytes that were just written to it.`);
  }
}

function setFolder(path: string, exists: boolean): void {
  if (exists) mkdirSync(path, { recursive: true });
  else if (entryAt(path)?.isDirectory() && readdirSync(path).length === 0) patiently(() => rmdirSync(path));
}

function putInTrash({ type, path, slot }: ToTrash, trashDir: string): void {
  // The agent's own cleanup may have come first.
  if (!entryAt(path)) return;
  const place = join(trashDir, slot);
  mkdirSync(dirname(place), { recursive: true, mode: 0o700 });
  appendFileSync(join(dirname(place), MANIFEST), `${JSON.stringify({ slot, path })}\n`);
  (type === 'trash' ? moveTree : copyEntry)(path, place);
}

async function perform(change: DiskChange, { vault, trashDir }: OwnFolders): Promise<void> {
  switch (change.type) {
    case 'file':
      if (!hasContent(readFileState(change), change.from)) throw changedMeanwhile(change.path);
      return putFile(change, change.to, vault);
    case 'trash':
    case 'copy':
      return putInTrash(change, trashDir);
    case 'folder':
      return setFolder(change.path, change.exists);
    case 'purge':
      return rmSync(change.path, { recursive: true, force: true });
    case 'branch':
      return setBranch(change, change.exists);
    case 'worktree':
      return setWorktree(change, change.exists);
  }
}

async function revert(change: DiskChange, { vault, trashDir }: OwnFolders, rivals: Rivals): Promise<void> {
  switch (change.type) {
    case 'file': {
      const isDisplaced = rivals.inPlaceOf(change.path);
      if (isDisplaced && change.from) throw changedMeanwhile(change.path);
      if (isDisplaced) return;
      removeTemporaryOf(change.path);
      const found = readFileState(change);
      if (hasState(found, change.from)) return;
      if (!hasContent(found, change.to)) throw changedMeanwhile(change.path);
      return putFile(change, change.from, vault);
    }
    case 'trash':
    case 'copy': {
      const place = join(trashDir, change.slot);
      if (!entryAt(place) || (change.type === 'copy' && entryAt(change.path))) return;
      mkdirSync(dirname(change.path), { recursive: true });
      return moveTree(place, change.path);
    }
    case 'folder':
      return setFolder(change.path, !change.exists);
    case 'purge':
      throw new RewindowError('not_undoable', `${change.path} was deleted for good.`);
    case 'branch':
      return setBranch(change, !change.exists);
    case 'worktree':
      return setWorktree(change, !change.exists);
  }
}

function flushParents(changes: DiskChange[], trashDir: string): void {
  const paths = changes.flatMap((change) => [
    ...('path' in change ? [change.path] : []),
    ...('slot' in change ? [join(trashDir, change.slot)] : []),
  ]);
  for (const folder of new Set(paths.map((path) => dirname(path)))) flush(folder);
}

/** Agents judge age by a folder's time, so putting its files back must not make it look new. */
function resetParentTimes(changes: DiskChange[]): void {
  const moved = changes.filter((change) => 'slot' in change).reverse();
  for (const [folder, mtimeMs] of new Map(moved.map((change) => [dirname(change.path), change.parentMtimeMs]))) {
    try {
      const times = readdirSync(folder).map((name) => entryAt(join(folder, name))?.mtimeMs ?? 0);
      setModified(
        folder,
        times.reduce((a, b) => Math.max(a, b), mtimeMs),
      );
    } catch {
      // The data is back, and a folder of another owner keeps the time that it has.
    }
  }
}

/** In order. Throws at the first that fails. */
export async function performChanges(changes: DiskChange[], folders: OwnFolders): Promise<void> {
  for (const change of changes) await perform(change, folders);
  flushParents(changes, folders.trashDir);
}

/** Last first. Never overwrites what someone else has written since; returns why each such change had to stay. */
export async function revertChanges(changes: DiskChange[], folders: OwnFolders): Promise<string[]> {
  const failures: string[] = [];
  const rivals = new Rivals(changes.filter((change) => change.type === 'file'));
  for (const change of changes.toReversed()) {
    await revert(change, folders, rivals).catch((error) => failures.push(causeOf(error)));
  }
  flushParents(changes, folders.trashDir);
  resetParentTimes(changes);
  return failures;
}

/** Throws where `revertChanges` would have to leave part of a cleanup as it is. */
export function checkPutBack(changes: DiskChange[], { trashDir }: OwnFolders): void {
  for (const change of changes) {
    if (change.type === 'file') {
      const found = readFileState(change);
      if (!hasContent(found, change.to) && !hasContent(found, change.from)) throw changedMeanwhile(change.path);
    } else if (change.type === 'trash') {
      const place = join(trashDir, change.slot);
      const clash = entryAt(place) && firstClash(place, change.path);
      if (clash) throw new RewindowError('conflict', `${clash} now holds something else. Move it away and try again.`);
    }
  }
}
