import { lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Store } from '../../store.ts';
import { listFolder, statFile } from '../../support/disk.ts';

/** The folders that hold data of sessions. People with several accounts link some of them together. */
const SESSION_FOLDERS = ['projects', 'file-history', 'session-env', 'tasks', 'todos', 'debug'];
const NAMED = /claude/i;

/** Another config folder that shares data with this one. */
export interface Neighbour {
  root: string;
  /** It is a store too, and so lists sessions itself. */
  isRead: boolean;
  /** The names of the folders that both use. */
  shared: string[];
}

export function isLinked(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

function realPathOf(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** The same for every path to one file or folder, through links or mounts. Some file systems number nothing. */
export function identityOf(path: string): string | undefined {
  const stat = statFile(path);
  if (stat.state !== 'ok') return undefined;
  const { dev, ino } = stat.value;
  return ino > 0 && Number.isSafeInteger(ino) ? `${dev}:${ino}` : realPathOf(path);
}

const isConfigFolder = (root: string): boolean =>
  statFile(join(root, 'projects')).state !== 'missing' || isLinked(join(root, 'projects'));

function foldersIn(folder: string, name: RegExp): string[] {
  const listed = listFolder(folder);
  const entries = listed.state === 'ok' ? listed.value : [];
  return entries.flatMap((entry) => (!entry.isFile() && name.test(entry.name) ? join(folder, entry.name) : []));
}

/** Where people keep further config folders: hidden or named ones beside this one or in `.config`, or a level down. */
function foldersAround(root: string): string[] {
  const [above, inConfig] = [dirname(root), join(dirname(root), '.config')];
  const named = [...foldersIn(above, NAMED), ...foldersIn(inConfig, NAMED)];
  const profiles = named.filter((folder) => !isConfigFolder(folder)).flatMap((folder) => foldersIn(folder, /./));
  // Other folders in a home are not looked into, since macOS asks the user about some of them.
  const beside = foldersIn(above, NAMED.test(basename(above)) ? /./ : /^\./);
  return [...named, ...profiles, ...beside];
}

/** Found among the stores, around the root, and at and around the far end of its links. */
export function neighboursOf({ root, otherRoots = [] }: Store): Neighbour[] {
  const own = SESSION_FOLDERS.map((name) => identityOf(join(root, name)));
  const linkedTo = SESSION_FOLDERS.map((name) => join(root, name))
    .filter(isLinked)
    .map((link) => dirname(realPathOf(link) ?? link));
  const candidates = [...otherRoots, ...[...new Set([root, ...linkedTo])].flatMap((it) => [it, ...foldersAround(it)])];
  const seen = new Set([identityOf(root)]);
  return [...new Set(candidates)].filter(isConfigFolder).flatMap((other) => {
    const identity = identityOf(other);
    if (seen.has(identity)) return [];
    seen.add(identity);
    const shared = SESSION_FOLDERS.filter((name, at) => own[at] && own[at] === identityOf(join(other, name)));
    return shared.length > 0 ? { root: other, isRead: otherRoots.includes(other), shared } : [];
  });
}
