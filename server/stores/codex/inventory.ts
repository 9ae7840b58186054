import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Problem } from '../../../shared/model.ts';
import { causeOf } from '../../domain/system-error.ts';
import { statFile } from '../support/disk.ts';
import { stampOfStat } from '../support/file-stamps.ts';
import { type Fields, fieldsOf, parseJson, stringOf, timeOf } from '../support/json-fields.ts';
import { Survey } from '../support/survey.ts';
import { loadZstd } from '../support/zstd.ts';
import { ROLLOUT_NAME } from './layout.ts';
import { firstLineOf, isPacked } from './rollout-files.ts';

/** What a rollout's first row says. */
interface Head {
  createdAtMs: number;
  cwd?: string;
  /** Of a subagent. */
  parentId?: string;
  /** Why its format is not one that we know. */
  novelty?: string;
}

export interface RolloutFile extends Head {
  file: string;
  threadId: string;
  /** What another file's `history_base` calls this one. */
  rolloutId: string;
  isArchived: boolean;
  stamp: string;
  modifiedAtMs: number;
}

export interface Thread {
  id: string;
  /** Oldest first. Each rewind begins another. */
  own: RolloutFile[];
  current: RolloutFile;
  subagents: RolloutFile[];
}

export interface Inventory {
  rollouts: Map<string, RolloutFile>;
  threads: Map<string, Thread>;
  /** Newest first. */
  folders: string[];
  problems: Problem[];
}

const heads = new LRUCache<string, Head>({ maxSize: 50_000, sizeCalculation: () => 1 });

export function noveltyOf({ history_mode: mode = 'legacy', cli_version: version }: Fields): string | undefined {
  if (mode === 'legacy' || mode === 'paginated') return undefined;
  return `Codex ${version} wrote it in a format (${JSON.stringify(mode)}) that is newer than this Rewindow knows.`;
}

function headOf(file: string): Head | undefined {
  const line = heads.has(file) ? undefined : firstLineOf(file);
  if (line === undefined) return heads.get(file);
  const row = fieldsOf(parseJson(line));
  const meta = fieldsOf(row.payload);
  const spawn = fieldsOf(fieldsOf(fieldsOf(meta.source).subagent).thread_spawn);
  const head = {
    createdAtMs: timeOf(meta.timestamp) || timeOf(row.timestamp),
    cwd: stringOf(meta.cwd),
    parentId: stringOf(meta.parent_thread_id ?? spawn.parent_thread_id),
    novelty: row.type === 'session_meta' ? noveltyOf(meta) : 'It does not begin as the rollouts that Rewindow knows.',
  };
  heads.set(file, head);
  return head;
}

function threadsOf(rollouts: RolloutFile[]): Map<string, Thread> {
  const threads = new Map<string, Thread>();
  // A subagent is made after its parent, and belongs to the thread that the user talks to.
  const owners = new Map<string | undefined, Thread>();
  for (const rollout of rollouts.sort((a, b) => a.createdAtMs - b.createdAtMs)) {
    const { threadId: id, parentId } = rollout;
    const thread = owners.get(id) ?? owners.get(parentId) ?? { id, own: [], current: rollout, subagents: [] };
    owners.set(id, thread);
    threads.set(thread.id, thread);
    if (thread.id === id) thread.current = rollout;
    (thread.id === id ? thread.own : thread.subagents).push(rollout);
  }
  return threads;
}

/** Every rollout under a root, by listing, `stat` and each file's first row, which is read once. */
export async function inventoryOf(root: string): Promise<Inventory> {
  const survey = new Survey();
  const [rollouts, folders] = [new Map<string, RolloutFile>(), [] as string[]];
  async function visit(folder: string, depth: number, isArchived: boolean): Promise<void> {
    folders.unshift(folder);
    for (const entry of survey.entries(folder)) {
      const file = join(folder, entry.name);
      const [, threadId, rolloutId = threadId] = ROLLOUT_NAME.exec(entry.name) ?? [];
      if (!threadId || !rolloutId) {
        if (!entry.isFile() && depth > 0) await visit(file, depth - 1, isArchived);
        continue;
      }
      // The plain file comes first, and is the whole one while Codex packs or unpacks it.
      const stat = rollouts.has(rolloutId) ? undefined : survey.value(statFile(file));
      if (isPacked(file)) await loadZstd();
      try {
        const head = stat && headOf(file);
        const times = stat && { stamp: stampOfStat(stat), modifiedAtMs: stat.mtimeMs };
        if (head && times) rollouts.set(rolloutId, { ...head, ...times, file, threadId, rolloutId, isArchived });
      } catch (error) {
        survey.problems.push({ code: 'cannot-read', file, detail: causeOf(error) });
      }
    }
  }
  await visit(join(root, 'sessions'), 3, false);
  await visit(join(root, 'archived_sessions'), 0, true);
  return { rollouts, threads: threadsOf([...rollouts.values()]), folders, problems: survey.problems };
}

const latest = new LRUCache<string, Inventory>({ max: 8, ttl: 2000 });

/** For the many sessions that are scanned or opened in a row. `isCurrent` says whether the last walk will do. */
export async function recentInventory(root: string, isCurrent: (known: Inventory) => boolean): Promise<Inventory> {
  const known = latest.get(root);
  if (known && isCurrent(known)) return known;
  const inventory = await inventoryOf(root);
  latest.set(root, inventory);
  return inventory;
}
