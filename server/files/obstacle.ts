import { lstatSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { codeOf, isMissing } from '../domain/system-error.ts';

export type Obstacle = 'hard-link' | 'leads-out' | 'not-a-file';

/** Undefined where nothing has that name. */
export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** The path itself, or else the closest of its parents that exists. */
export function nearestExisting(path: string): string {
  return entryAt(path) || dirname(path) === path ? path : nearestExisting(dirname(path));
}

/** With every link resolved, for a path that need not exist yet. */
export function realPathOf(path: string): string {
  const existing = nearestExisting(path);
  return join(realpathSync.native(existing), relative(existing, path));
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** Why a file must not be written or deleted, or null where it may be. */
export function obstacleAt(path: string, within: string): Obstacle | null {
  try {
    const parent = dirname(path);
    if (!isInside(realPathOf(within), join(realPathOf(parent), basename(path)))) return 'leads-out';
    if (!statSync(nearestExisting(parent)).isDirectory()) return 'not-a-file';
    const entry = entryAt(path);
    if (!entry || entry.isSymbolicLink()) return null;
    if (!entry.isFile()) return 'not-a-file';
    return entry.nlink > 1 ? 'hard-link' : null;
  } catch (error) {
    // A link on the way that leads nowhere, or in a circle.
    if (isMissing(error) || codeOf(error) === 'ELOOP') return 'leads-out';
    throw error;
  }
}
