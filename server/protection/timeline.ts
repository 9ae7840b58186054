import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { ScannedTurn, Span } from '../stores/store.ts';
import { listFolder } from '../stores/support/disk.ts';
import { StampedCache } from '../stores/support/file-stamps.ts';
import {
  parseName,
  readRecord,
  type Snapshot,
  type SnapshotName,
  storeAt,
  type WorkspaceStore,
  workspacesFolder,
} from './layout.ts';

/** How far a start hook may lie from its prompt's row. It has to start Node first. */
const HOOK_SLACK_MS = 5000;
/** Rows that an agent writes just after its end hook, and the gap before a queued prompt. */
const ROW_SLACK_MS = 2000;

/** A command that goes on by itself, which the agent does not list among its tasks. */
const DETACHES = /\b(?:nohup|setsid|disown)\b|\s&\s*(?:$|[;)])/m;

export interface Timeline {
  workspaceId: string;
  store: WorkspaceStore;
  /** The snapshots of every session, oldest first. */
  names: SnapshotName[];
}

export function namesIn(folder: string): string[] {
  const listed = listFolder(folder);
  if (listed.state === 'failed') throw new Error(`${folder}: ${listed.problem.detail}`);
  return listed.state === 'ok' ? listed.value.map(({ name }) => name) : [];
}

const listings = new StampedCache<{ state: 'ok'; names: SnapshotName[] }>(1000);
const snapshots = new LRUCache<string, Snapshot>({ max: 5000 });

export function timelinesIn(dir: string): Timeline[] {
  return namesIn(workspacesFolder(dir)).map((workspaceId) => {
    const store = storeAt(dir, workspaceId);
    const list = () =>
      namesIn(store.snapshots)
        .flatMap(parseName)
        .sort((a, b) => a.atMs - b.atMs);
    return { workspaceId, store, names: listings.get(store.snapshots, () => ({ state: 'ok', names: list() })).names };
  });
}

export function readSnapshot(store: WorkspaceStore, name: string): Snapshot | undefined {
  const file = join(store.snapshots, name);
  if (!snapshots.has(file)) snapshots.set(file, readRecord(file));
  return snapshots.get(file);
}

type Times = Pick<ScannedTurn, 'startedAtMs' | 'endedAtMs' | 'endsWithHook' | 'leavesRunning' | 'commands'>;

interface Placed extends SnapshotName {
  position: number;
}

/** The position of the first snapshot after a moment. */
function firstAfter(names: SnapshotName[], atMs: number): number {
  let [low, high] = [0, names.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((names[middle]?.atMs ?? 0) > atMs) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Which of one workspace's snapshots lie at the start and end of each turn of a session. */
export function spansIn(
  { workspaceId, store, names }: Timeline,
  isOwn: (name: SnapshotName) => boolean,
  turns: Times[],
): (Span | undefined)[] {
  const between = (fromMs: number, toMs: number): Placed[] => {
    const first = firstAfter(names, fromMs);
    return names.slice(first, firstAfter(names, toMs)).map((name, offset) => ({ ...name, position: first + offset }));
  };
  const doneAt = ({ name }: SnapshotName): number => readSnapshot(store, name)?.doneAtMs ?? Number.NaN;
  const isEnd = (name: SnapshotName): boolean => isOwn(name) && name.event === 'end';

  const starts = turns.map(({ startedAtMs }, at) => {
    const distance = (name: SnapshotName, toMs = Infinity): number =>
      Math.max(0, (readSnapshot(store, name.name)?.calledAtMs ?? name.atMs) - toMs, toMs - doneAt(name));
    const rivals = [turns[at - 1]?.startedAtMs, turns[at + 1]?.startedAtMs];
    const near = between(startedAtMs - 3 * HOOK_SLACK_MS, startedAtMs + 3 * HOOK_SLACK_MS);
    // A queued prompt's start hook runs when it is typed, before the end of the turn that it waits for.
    const lastEnd = near.findLastIndex((name) => isEnd(name) && name.atMs <= startedAtMs);
    const hooked = near.slice(lastEnd + 1).find((name) => {
      const own = distance(name, startedAtMs);
      return (
        isOwn(name) &&
        name.event === 'start' &&
        own <= HOOK_SLACK_MS &&
        rivals.every((rival) => distance(name, rival) >= own)
      );
    });
    if (hooked) return { before: hooked, isClean: true };
    const before = between((turns[at - 1]?.endedAtMs ?? 0) - ROW_SLACK_MS, startedAtMs).findLast(
      (name) => doneAt(name) <= startedAtMs + 1,
    );
    return before && { before, isClean: isEnd(before) && startedAtMs - doneAt(before) <= ROW_SLACK_MS };
  });

  return turns.map(({ startedAtMs, endedAtMs, endsWithHook, leavesRunning, commands }, at): Span | undefined => {
    const start = starts[at];
    if (!start) return undefined;
    const { before } = start;
    const untilMs = Math.max(starts[at + 1]?.before.atMs ?? 0, turns[at + 1]?.startedAtMs ?? Infinity);
    const since = between(before.atMs, untilMs);
    const end = since.findLast((name) => isEnd(name) && name.atMs >= startedAtMs);
    const isCleanEnd = end !== undefined && (endsWithHook || endedAtMs <= doneAt(end) + ROW_SLACK_MS);
    const after = isCleanEnd ? end : since.find((name) => name.atMs >= endedAtMs && doneAt(name) > 0);
    const isOwnStart = isOwn(before) && before.event === 'start';
    if (!isOwnStart && !end) return undefined;
    const [first, last] = [before, after].map((name) => name && readSnapshot(store, name.name));
    const outlives =
      isCleanEnd &&
      (leavesRunning ||
        last?.background.some((id) => !first?.background.includes(id)) ||
        commands.some((command) => DETACHES.test(command)));
    const afterEnd = since.filter(({ position }) => position > (end?.position ?? Infinity));
    const late = afterEnd.slice(0, afterEnd.findIndex(({ atMs }) => atMs >= endedAtMs) + 1).map(({ name }) => name);
    const taken = names.slice(before.position, (after ?? before).position + 1).map(({ name }) => name);
    const written = taken.slice(1).flatMap((name) => Object.keys(readSnapshot(store, name)?.written ?? {}));
    return {
      workspaceId,
      snapshots: taken,
      isCleanStart: start.isClean,
      isCleanEnd,
      ...(outlives && { outlivedUntil: (since.at(-1) ?? before).name }),
      ...(isCleanEnd && endsWithHook && { lateHook: { endedAtMs, snapshots: late } }),
      paths: first?.tree === last?.tree ? [] : [...new Set(written)].map((path) => join(first?.folder ?? '', path)),
    };
  });
}
