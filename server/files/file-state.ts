import { readFileSync, readlinkSync } from 'node:fs';
import { RewindowError } from '../../shared/errors.ts';
import { LIMITS } from '../../shared/limits.ts';
import { contentIdOf } from '../domain/ids.ts';
import { type VaultPlace, writeObject } from '../vault/objects.ts';
import { entryAt, obstacleAt } from './obstacle.ts';
import { Rivals } from './rivals.ts';

/** A file's content and mode. Where it stands in a change, the vault has its bytes. */
export interface FileState {
  contentId: string;
  mode: number | null;
  /** The content is the link's target. */
  link?: boolean;
  mtimeMs?: number;
}

export interface FilePlace {
  path: string;
  /** The folder that no link may lead out of. Null for an agent's own file, whose path has its links resolved. */
  within: string | null;
}

/** Null is absent. `other` is a folder or anything else that must not be written. */
export type FoundFile = FileState | null | 'other';

/** With a vault, its bytes are durably in there when this returns. */
export function readFileState({ path, within }: FilePlace, vault?: VaultPlace): FoundFile {
  if (within !== null && obstacleAt(path, within)) return 'other';
  const entry = entryAt(path);
  if (!entry) return null;
  const link = entry.isSymbolicLink() && within !== null;
  if (!entry.isFile() && !link) return 'other';
  if (entry.size > LIMITS.contentBytes) {
    throw new RewindowError('too_large', `${path} is too large to keep a copy of, so it is not replaced.`);
  }
  const bytes = link ? readlinkSync(path, 'buffer') : readFileSync(path);
  const contentId = vault ? writeObject(vault, bytes) : contentIdOf(bytes);
  return { contentId, mtimeMs: entry.mtimeMs, ...(link ? { mode: null, link } : { mode: entry.mode & 0o7777 }) };
}

/** Read together, a file counts as absent while another of them has its place. */
export function readFileStates(places: FilePlace[], vault?: VaultPlace): FoundFile[] {
  const rivals = new Rivals(places);
  return places.map((place) => (rivals.inPlaceOf(place.path) ? null : readFileState(place, vault)));
}

export function hasContent(found: FoundFile, state: FileState | null): boolean {
  return found !== 'other' && found?.contentId === state?.contentId && !found?.link === !state?.link;
}

/** A mode counts only where both have one. */
export function hasState(found: FoundFile, state: FileState | null): boolean {
  if (found === 'other' || !hasContent(found, state)) return false;
  return found?.mode == null || state?.mode == null || ((found.mode ^ state.mode) & 0o777) === 0;
}
