import { basename, join } from 'node:path';
import { z } from 'zod';
import type { Problem } from '../../../shared/model.ts';
import { NEWER_PLUGIN } from '../dsh/home.ts';
import { cachedByStamp, entriesOf, mayBeFolder } from '../dsh/store-files.ts';
import { type Read, readJson } from '../support/disk.ts';
import { isFields } from '../support/json-fields.ts';
import type { Layout } from './layout.ts';

/** A Map, since any name can be a file's, `__proto__` too. */
const byPath = <Value extends z.ZodType>(value: Value) =>
  z.preprocess((json) => (isFields(json) ? new Map(Object.entries(json)) : json), z.map(z.string(), value));

const Paths = z
  .array(z.string())
  .nullish()
  .transform((paths) => paths ?? []);

const Snapshot = z.object({
  v: z.literal([1, 2]),
  id: z.string(),
  sessionId: z.string(),
  phase: z.string(),
  turn: z.int().nonnegative().nullish(),
  at: z.number(),
  cwd: z.string(),
  label: z.string().nullish(),
  parent: z.string().nullish(),
  full: z.boolean().nullish(),
  changes: byPath(z.string().nullable()),
  unknown: byPath(z.string()).nullish(),
  unknownDirs: Paths,
  ignoredDirs: Paths,
  window: z.object({ risk: Paths }).nullish(),
});
export type Snapshot = z.infer<typeof Snapshot>;

export interface StoredSnapshot {
  file: string;
  record: Snapshot;
}

export interface SnapshotFolder {
  folder: string;
  /** Oldest first. */
  snapshots: StoredSnapshot[];
  /** Records that could not be read, and so may name any object. */
  unreadable: Problem[];
}

export const readSnapshot = cachedByStamp((file): Read<Snapshot> => {
  const read = readJson(file, Snapshot);
  if (read.state !== 'failed' || !read.problem.detail.startsWith('v:')) return read;
  return { state: 'failed', problem: { code: 'unknown-format', file, detail: NEWER_PLUGIN } };
});

/** Hidden names are what macOS leaves beside a file that it copies. */
export const isRecordName = (name: string) => /^[^.].*\.json$/.test(name);

export function recordFiles(folder: string, gaps: Problem[]): string[] {
  return entriesOf(folder, gaps).flatMap(({ name }) => (isRecordName(name) ? join(folder, name) : []));
}

export function readSnapshotFolder(folder: string): SnapshotFolder {
  const found: SnapshotFolder = { folder, snapshots: [], unreadable: [] };
  for (const file of recordFiles(folder, found.unreadable)) {
    const read = readSnapshot(file);
    if (read.state === 'ok') found.snapshots.push({ file, record: read.value });
    else if (read.state === 'failed') found.unreadable.push(read.problem);
  }
  found.snapshots.sort((a, b) => a.record.at - b.record.at);
  return found;
}

export function sessionFolders({ sessions }: Layout, gaps: Problem[]): string[] {
  return entriesOf(sessions, gaps)
    .filter(mayBeFolder)
    .map(({ name }) => join(sessions, name));
}

/** Where no record says, the folder's name is the id, as it is for every id that DSH makes. */
export function sessionIdOf({ folder, snapshots }: SnapshotFolder): string {
  return snapshots[0]?.record.sessionId ?? basename(folder);
}

export function hashesOf({ changes }: Snapshot): string[] {
  return [...changes.values()].filter((hash) => hash !== null);
}

export const opensTurn = ({ record }: StoredSnapshot) => record.phase === 'start' || record.phase === 'baseline';

/** Old versions took a snapshot at a turn's end. Any other that follows a turn may hold later work too. */
export const endsTurn = (closing: Snapshot, opening: Snapshot | undefined): boolean =>
  closing.phase === 'end' && closing.sessionId === opening?.sessionId;

/** Each record with the turn in or after which it was taken. One from before the first turn goes with that. */
export function byTurn(snapshots: StoredSnapshot[]): Map<number, StoredSnapshot[]> {
  const turns = new Map<number, StoredSnapshot[]>();
  let turn = snapshots.find(({ record }) => record.turn)?.record.turn ?? 1;
  for (const snapshot of snapshots) {
    turn = snapshot.record.turn ?? (opensTurn(snapshot) && turns.has(turn) ? turn + 1 : turn);
    turns.set(turn, [...(turns.get(turn) ?? []), snapshot]);
  }
  return turns;
}
