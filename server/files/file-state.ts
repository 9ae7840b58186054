import { readFileSync } from 'node:fs';
import { RewindowError } from '../../shared/errors.ts';
import { LIMITS } from '../../shared/limits.ts';
import { contentIdOf } from '../domain/ids.ts';
import { entryAt, obstacleAt } from './obstacle.ts';
import { writeToVault } from './vault.ts';

/** A file's content and mode. Where it stands in a change, the vault has its bytes. */
export interface FileState {
  contentId: string;
  mode: number | null;
  /** Left out where a write should look new, as it should to a build tool. */
  mtimeMs?: number;
}

export interface FilePlace {
  path: string;
  /** The folder that no link may lead out of. Null for an agent's own file, whose path has its links resolved. */
  within: string | null;
}

/** Null is absent. `other` is a link, a folder or anything else that must not be written. */
export type FoundFile = FileState | null | 'other';

/** With `vaultDir`, its bytes are durably in the vault when this returns. */
export function readFileState({ path, within }: FilePlace, vaultDir?: string): FoundFile {
  if (within !== null && obstacleAt(path, within)) return 'other';
  const entry = entryAt(path);
  if (!entry) return null;
  if (!entry.isFile()) return 'other';
  if (entry.size > LIMITS.contentBytes) {
    throw new RewindowError('too_large', `${path} is too large to keep a copy of, so it is not replaced.`);
  }
  const bytes = readFileSync(path);
  const contentId = vaultDir === undefined ? contentIdOf(bytes) : writeToVault(vaultDir, bytes);
  return { contentId, mode: entry.mode & 0o7777, mtimeMs: entry.mtimeMs };
}

export function hasContent(found: FoundFile, state: FileState | null): boolean {
  return found !== 'other' && found?.contentId === state?.contentId;
}

/** A mode counts only where both have one. */
export function hasState(found: FoundFile, state: FileState | null): boolean {
  if (found === 'other' || !hasContent(found, state)) return false;
  return found?.mode == null || state?.mode == null || ((found.mode ^ state.mode) & 0o777) === 0;
}
