import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Problem } from '../../../shared/model.ts';
import type { Listing, MidTurn, SessionEntry, Store } from '../store.ts';
import { lastWriteMs } from '../support/file-stamps.ts';
import { FollowedLogs } from '../support/followed-logs.ts';
import { type Fields, stringOf } from '../support/json-fields.ts';
import { isRecent } from '../support/recent.ts';
import { digestOf, Survey } from '../support/survey.ts';
import { type Inventory, inventoryOf, recentInventory, type Thread } from './inventory.ts';
import { dayFolderAt, LOCKS, NAMES } from './layout.ts';
import { readRollout } from './rollout-files.ts';

export interface Place {
  name: string;
  /** Changes with any of the thread's files. */
  stamp: string;
}

/** Codex adds a row for each naming, so its database need not be opened. */
const nameLogs = new FollowedLogs(() => {
  const names = new Map<unknown, string>();
  return { names, take: (row: Fields) => void names.set(row.id, stringOf(row.thread_name) ?? ''), lose() {} };
});

const filesOf = ({ own, subagents }: Thread) => [...own, ...subagents];
const stampOf = (thread: Thread): string => digestOf(filesOf(thread).map(({ file, stamp }) => [file, stamp]));

export const inventoryFor = ({ root }: Store, { nativeId, place }: SessionEntry<Place>): Promise<Inventory> =>
  recentInventory(root, ({ threads }) => {
    const thread = threads.get(nativeId);
    return thread !== undefined && stampOf(thread) === place.stamp;
  });

export async function listSessions({ root }: Store, nowMs: number): Promise<Listing<Place>> {
  const { threads, rollouts, folders, problems } = await inventoryOf(root);
  const found = threads.size > 0 || problems.length > 0;
  const names = found ? nameLogs.read(join(root, NAMES)).sink.names : undefined;
  const locks = new Set(found ? new Survey().entries(join(root, LOCKS)).map(({ name }) => name) : []);
  const sessions = [...threads.values()].map((thread): SessionEntry<Place> => {
    const place = { name: names?.get(thread.id) ?? '', stamp: stampOf(thread) };
    const modifiedAtMs = Math.max(...filesOf(thread).map((file) => file.modifiedAtMs));
    return {
      nativeId: thread.id,
      fingerprint: digestOf(place),
      state: thread.current.isArchived ? 'archived' : 'live',
      // A kill leaves the lock behind, and older versions take none.
      running: isRecent(modifiedAtMs, nowMs) && (locks.size === 0 || locks.has(`${thread.id}.lock`)),
      modifiedAtMs,
      expiry: {},
      place,
    };
  });
  const novel = [...rollouts.values()].flatMap(({ file, novelty: detail }): Problem[] =>
    detail ? [{ code: 'unknown-format', file, detail }] : [],
  );
  // A thread goes on in the folder of the day on which it began.
  const busiest = [...threads.values()].sort((a, b) => b.current.modifiedAtMs - a.current.modifiedAtMs).slice(0, 5);
  const watch = [
    join(root, dayFolderAt(Date.now())),
    ...busiest.map(({ current }) => join(current.file, '..')),
    join(root, 'sessions'),
    ...folders.slice(0, 4),
  ];
  return {
    found,
    complete: problems.length === 0,
    sessions,
    problems: [...problems, ...novel],
    watch: [...new Set(watch)],
  };
}

export async function midTurnOf(store: Store, entry: SessionEntry<Place>, nowMs: number): Promise<MidTurn | null> {
  const thread = (await inventoryOf(store.root)).threads.get(entry.nativeId);
  const isUnlocked =
    existsSync(join(store.root, LOCKS)) && !existsSync(join(store.root, LOCKS, `${entry.nativeId}.lock`));
  const files = thread && !isUnlocked ? [thread.current, ...thread.subagents].map(({ file }) => file) : [];
  const file = files.find((each) => {
    if (!isRecent(lastWriteMs([each]), nowMs)) return false;
    const { sink, problems } = readRollout(each);
    // Not knowing must not clear the way for a restore.
    return sink.turns.at(-1)?.isOpen || problems.some(({ code }) => code === 'cannot-read');
  });
  return file ? { by: 'log', file } : null;
}
