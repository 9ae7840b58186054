import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isInside, realPathOf } from '../files/obstacle.ts';
import type { Rules, Workspace } from './layout.ts';

/** The nearest folder at or above this one that has a `.git`. */
export function checkoutOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : checkoutOf(dirname(folder));
}

/** A checkout's own git directory, and the one that it shares with its other worktrees. */
export function gitDirsOf(checkout: string): { own: string; common: string } {
  const dotGit = join(checkout, '.git');
  const isFile = statSync(dotGit, { throwIfNoEntry: false })?.isFile();
  const own = isFile ? resolve(checkout, readFileSync(dotGit, 'utf8').replace('gitdir:', '').trim()) : dotGit;
  const pointer = join(own, 'commondir');
  return { own, common: existsSync(pointer) ? resolve(own, readFileSync(pointer, 'utf8').trim()) : own };
}

/** For a linked worktree, the checkout that it was made from. */
export function mainCheckoutOf(checkout: string): string | undefined {
  const { own, common } = gitDirsOf(checkout);
  return own === common ? undefined : realPathOf(dirname(common));
}

/** Why a folder can never be a workspace. */
export function refusalOf({ homes, foreign }: Pick<Rules, 'homes' | 'foreign'>, path: string): string | undefined {
  if (dirname(path) === path) return 'It is the root of a disk.';
  if (homes.some((home) => isInside(path, home))) return 'It is a home folder, or holds one.';
  if (foreign.some((folder) => isInside(folder, path) && !homes.some((home) => isInside(folder, home))))
    return 'It is where Rewindow or an agent keeps its own data.';
  return undefined;
}

/**
 * The protected workspace that a folder is in. A linked worktree is a workspace of its own, protected along with its
 * project. `earlier` is where the session was last recorded, which a step into a nested repository does not change.
 */
export function workspaceAt(rules: Rules, folder: string, earlier?: string): Workspace | undefined {
  const named = (path: string): Workspace | undefined =>
    rules.workspaces.filter((each) => isInside(each.path, path)).sort((a, b) => a.path.length - b.path.length)[0];
  const [around, checkout] = [named(folder), checkoutOf(folder)];
  if (!checkout) return around;
  const main = mainCheckoutOf(checkout);
  if (around && (!main || isInside(checkout, around.path))) return around;
  const path = !main && earlier && isInside(earlier, folder) ? earlier : checkout;
  const { all } = rules;
  const isExcepted = all?.except.some((each) => isInside(each, path) || (main && isInside(each, main)));
  const rule = around ?? (main && named(main)) ?? (isExcepted ? undefined : all);
  return rule && !refusalOf(rules, path)
    ? { path, top: path, include: rule.include, sinceMs: rule.sinceMs }
    : undefined;
}
