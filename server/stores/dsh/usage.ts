import { relativeInside } from '../../domain/recorded-path.ts';
import type { Claim } from '../parts.ts';
import { unescapeName } from './home.ts';

/** The names on the way from `folder` to `file`. None for a file outside it. */
export function segmentsBelow(folder: string, file: string): string[] {
  return relativeInside(folder, file)?.split('/') ?? [];
}

/** For the files that DSH itself writes, whichever plugins are installed. */
export function claimAgentFile([top, , session, name]: string[]): Claim | undefined {
  if (top === 'logs') return { category: 'logs', owners: [] };
  if (top !== 'sessions') return undefined;
  return { category: 'transcripts', owners: session && name ? [unescapeName(session)] : [] };
}

export function addTo<Key, Value>(map: Map<Key, Set<Value>>, key: Key, value: Value): void {
  map.set(key, (map.get(key) ?? new Set<Value>()).add(value));
}

export function foldersOutside(root: string, folders: string[]): string[] {
  return folders.filter((folder) => relativeInside(root, folder) === null);
}
