import { type PlatformPath, posix, win32 } from 'node:path';
import type { PathMapping } from '../../shared/api/roots.ts';

/** A store may come from another system, so a path's own shape decides its rules. */
export function rulesOf(path: string): PlatformPath {
  return /^(?:[A-Za-z]:[\\/]|\\\\)/.test(path) ? win32 : posix;
}

/** Terminals and editors write a drive's letter in different cases, so it is made a capital. */
export function resolveRecorded(base: string, path: string): string {
  const resolved = rulesOf(base).resolve(base, path);
  return resolved[1] === ':' ? resolved.replace(/^[a-z]/, (drive) => drive.toUpperCase()) : resolved;
}

/** Whether this system can open the path at all. */
export function isNativePath(path: string, platform: NodeJS.Platform = process.platform): boolean {
  const rules = rulesOf(path);
  return rules.isAbsolute(path) && (rules === win32) === (platform === 'win32');
}

/** The path below `folder`, with `/`; empty for the folder itself, and null for a path outside it. */
export function relativeInside(folder: string, path: string): string | null {
  const rules = rulesOf(folder);
  if (rules !== rulesOf(path)) return null;
  const relative = rules.relative(folder, path);
  const segments = relative.split(rules.sep);
  return segments[0] === '..' || rules.isAbsolute(relative) ? null : segments.join('/');
}

export function displayPathOf(workspace: string | null, path: string): string {
  return (workspace && relativeInside(workspace, path)) || path;
}

/** Applies the mapping with the longest matching start. */
export function mapPath(pathMap: readonly PathMapping[], path: string): string {
  for (const { from, to } of pathMap.toSorted((a, b) => b.from.length - a.from.length)) {
    const inside = relativeInside(from, path);
    if (inside !== null) return resolveRecorded(to, inside);
  }
  return path;
}
