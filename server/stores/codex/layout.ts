import { join } from 'node:path';

const UUID = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';

/** Gives the thread's id and, for a file that a rewind began, its own. */
export const ROLLOUT_NAME = new RegExp(`^rollout-.*?(${UUID})(?:_(${UUID}))?\\.jsonl(?:\\.zst)?$`);
export const LOCKS = 'thread-writer-locks';
export const NAMES = 'session_index.jsonl';

/** Codex names its files by the local time. */
const localTime = (atMs: number): string =>
  new Date(atMs - new Date(atMs).getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replaceAll(':', '-');

export const dayFolderAt = (atMs: number): string => join('sessions', ...localTime(atMs).slice(0, 10).split('-'));

export const rolloutFileAt = (atMs: number, id: string): string =>
  join(dayFolderAt(atMs), `rollout-${localTime(atMs)}-${id}.jsonl`);

/** A UUID of version 7, with the random part of the given one. */
export function threadIdAt(atMs: number, uuid: string): string {
  const time = Math.floor(atMs).toString(16).padStart(12, '0');
  return `${time.slice(0, 8)}-${time.slice(8)}-7${uuid.slice(15)}`;
}
