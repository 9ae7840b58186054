import { relative, sep } from 'node:path';
import { RewindowError } from '../../shared/errors.ts';
import { type Checkout, checkOut, entriesOf, isAsEntry, withRepository } from '../git/checkout.ts';
import { writeGit } from '../git/write-git.ts';
import { sideOnDisk } from '../stores/support/sides.ts';
import { type Branch, branchAt, outputOf, setBranch } from './branch.ts';
import { entryAt } from './obstacle.ts';
import { entriesBelow } from './rivals.ts';

/** A git worktree on a new branch. The files in `except` are other changes of the same operation. */
export interface Worktree extends Branch, Checkout {
  path: string;
}

/** Throws unless the worktree can be made or, if it is there, holds nothing but what it was given. */
export async function checkWorktree(worktree: Worktree, wanted: boolean, alsoOurs: string[] = []): Promise<void> {
  const { path, folder, commit } = worktree;
  const refuse = (cause: string): never => {
    throw new RewindowError('conflict', `${cause}, so ${path} is left as it is.`);
  };
  const { checkedOutIn } = await branchAt(worktree);
  const found = entryAt(path) ? entriesBelow(path).filter(({ isFolder }) => !isFolder) : [];
  if (found.length === 0) return;
  if (wanted) refuse('The folder is not empty');
  if (!checkedOutIn) refuse('Another branch is checked out there');
  const ours = new Set(alsoOurs);
  const entries = await withRepository(folder, (repository) => entriesOf(repository, commit));
  for (const { path: file } of found) {
    const name = relative(path, file).replaceAll(sep, '/');
    if (name !== '.git' && !ours.has(file) && !isAsEntry(sideOnDisk(file).side, entries.get(name)))
      refuse(`${name} has been written since`);
  }
}

export async function setWorktree(worktree: Worktree, exists: boolean): Promise<void> {
  const { folder, path, name } = worktree;
  await checkWorktree(worktree, exists);
  if (exists) {
    await setBranch(worktree, true);
    outputOf(await writeGit(folder, ['worktree', 'add', '--no-checkout', '--', path, name]));
    outputOf(await writeGit(path, ['read-tree', 'HEAD']));
    return checkOut(worktree, path);
  }
  // Without `--force` git would compare the files itself, through the repository's filters.
  if ((await branchAt(worktree)).checkedOutIn)
    outputOf(await writeGit(folder, ['worktree', 'remove', '--force', '--', path]));
  await setBranch(worktree, false);
}
