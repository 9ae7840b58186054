import { basename, join } from 'node:path';
import type { Problem } from '../../../shared/model.ts';
import { type RecordStamps, stampRecords } from '../dsh/record-stamps.ts';
import {
  ancestorsOf,
  type LogPlace,
  listSessions,
  nothingFound,
  pluginListing,
  type Sessions,
  sessionEntry,
  stateOf,
  unrecordedForks,
} from '../dsh/sessions.ts';
import type { Listing, Store } from '../store.ts';
import { listFolder, type Read } from '../support/disk.ts';
import { StampedCache } from '../support/file-stamps.ts';
import { folderName, type Layout, layoutOf } from './layout.ts';
import { isRecordName, readSnapshot, recordFiles, sessionFolders } from './records.ts';

export interface SnapshotsPlace extends LogPlace {
  folder: string;
  /** Records of other sessions that come next after one of its own in the same workspace. */
  neighbours: string[];
  /** The folders of the sessions that it was forked from, nearest first. */
  ancestors: string[];
}

interface Head {
  file: string;
  stamp: string;
  sessionId: string;
  cwd: string;
  atMs: number;
}

interface Recorded extends RecordStamps {
  /** Oldest first. */
  heads: Head[];
}

// A record can list 20,000 files, and the listing needs three fields of it.
const heads = new StampedCache<Read<Head>>(200_000);

function readHead(file: string, stamp: string): Read<Head> {
  const read = readSnapshot(file);
  if (read.state !== 'ok') return read;
  const { sessionId, cwd, at } = read.value;
  return { state: 'ok', value: { file, stamp, sessionId, cwd, atMs: at } };
}

export function recordedSessions(layout: Layout, gaps: Problem[]): Map<string, Recorded> {
  const found = new Map<string, Recorded>();
  for (const stamps of stampRecords(sessionFolders(layout, gaps), isRecordName, gaps)) {
    const reads = stamps.files.map(({ file, stamp }) => heads.get(file, () => readHead(file, stamp), stamp));
    const own = reads.flatMap((read) => (read.state === 'ok' ? read.value : [])).sort((a, b) => a.atMs - b.atMs);
    if (reads.length > 0) found.set(own[0]?.sessionId ?? basename(stamps.folder), { ...stamps, heads: own });
  }
  return found;
}

/**
 * The plugin takes no snapshot when a turn ends, so the next one in that workspace stands in, whichever session took it.
 * A deleted session lends none, so that cleaning it up changes no other session.
 */
export function neighboursOf(recorded: Map<string, Recorded>, sessions: Sessions): Map<string, Head[]> {
  const neighbours = new Map<string, Head[]>();
  const nextLent = new Map<string, Head>();
  const nextOwn = new Map<string, Head>();
  for (const head of [...recorded.values()].flatMap((session) => session.heads).sort((a, b) => b.atMs - a.atMs)) {
    const { sessionId, cwd } = head;
    const [lent, own] = [nextLent.get(cwd), nextOwn.get(sessionId)];
    if (lent && lent.sessionId !== sessionId && (own?.cwd !== cwd || lent.atMs < own.atMs)) {
      neighbours.set(sessionId, [lent, ...(neighbours.get(sessionId) ?? [])]);
    }
    nextOwn.set(sessionId, head);
    if (stateOf(sessions, sessionId) !== 'deleted') nextLent.set(cwd, head);
  }
  return neighbours;
}

/** Whether `listSnapshots` has records of a session, without a look at each of them. */
export function recordedBySnapshots(store: Store): (sessionId: string) => boolean {
  const folders = new Map(sessionFolders(layoutOf(store), []).map((folder) => [basename(folder), folder]));
  return (id) => {
    const folder = folders.get(folderName(id));
    return folder !== undefined && recordFiles(folder, []).length > 0;
  };
}

export async function listSnapshots(store: Store, nowMs: number): Promise<Listing<SnapshotsPlace>> {
  const layout = layoutOf(store);
  if (listFolder(layout.folder).state === 'missing') {
    const empty = nothingFound<SnapshotsPlace>(layout.sessions);
    if (!layout.isElsewhere) return empty;
    const detail = 'The snapshots are set to be kept in this folder, which is not there.';
    return { ...empty, complete: false, problems: [{ code: 'cannot-list', file: layout.folder, detail }] };
  }
  const sessions = await listSessions(store.root);
  const gaps: Problem[] = [];
  const recorded = recordedSessions(layout, gaps);
  const neighbours = neighboursOf(recorded, sessions);
  for (const id of unrecordedForks(sessions, recorded)) {
    recorded.set(id, {
      folder: join(layout.sessions, folderName(id)),
      files: [],
      digest: '',
      modifiedAtMs: 0,
      heads: [],
    });
  }
  const expiry = { keepsLast: layout.keptRecords };
  const entries = Array.from(recorded, ([id, { folder, digest, modifiedAtMs }]) => {
    const lent = neighbours.get(id) ?? [];
    const ancestors = ancestorsOf(sessions, id).flatMap((ancestor) => recorded.get(ancestor.id) ?? []);
    const place = {
      folder,
      neighbours: lent.map(({ file }) => file),
      ancestors: ancestors.map((ancestor) => ancestor.folder),
    };
    const allStamps = [digest, lent.map(({ stamp }) => stamp), ancestors.map((ancestor) => ancestor.digest)];
    return sessionEntry(sessions, id, { stamps: allStamps, modifiedAtMs, expiry, place }, nowMs);
  });
  return pluginListing(sessions, entries, {
    gaps,
    problems: layout.problems,
    watch: [layout.sessions],
    foldersOf: ({ place }) => [place.folder],
  });
}
