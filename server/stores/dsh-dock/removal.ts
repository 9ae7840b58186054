import { dirname, join } from 'node:path';
import type { Problem } from '../../../shared/model.ts';
import { turnNumberOf } from '../dsh/home.ts';
import {
  addUnreferenced,
  blockedPlan,
  confirmedTargets,
  type Release,
  releaseGroups,
  STALE_TEMPORARY,
  trash,
  UNUSED_CONTENT,
  unreadablePlan,
} from '../dsh/removal.ts';
import { listSessions } from '../dsh/sessions.ts';
import { entriesOf } from '../dsh/store-files.ts';
import type { KeptData, RemovalPlan, RemovalRequest, RemovalTarget } from '../parts.ts';
import type { Store } from '../store.ts';
import { listBlobs } from './blobs.ts';
import { interruptedRestore } from './journal.ts';
import { dockPaths, isTemporaryName, recordFolder } from './layout.ts';
import { markCleaned } from './record-writer.ts';
import { hashesOf, type RecordFolder, readRecordFolder, recordFolders, salvage } from './records.ts';

interface DockRelease extends Release {
  /** Files whose hashes no longer hold a blob in place. */
  released: string[];
  takesFolder: boolean;
}

export async function planDockRemoval({ root }: Store, request: RemovalRequest): Promise<RemovalPlan> {
  const interrupted = interruptedRestore(root);
  if (interrupted) return blockedPlan(request, 'interrupted-restore', interrupted.file, interrupted.howToResolve);

  const gaps: Problem[] = [];
  // Blobs are listed before the records are read, so that a turn recorded meanwhile cannot look like a leak.
  const blobs = listBlobs(root, gaps);
  const folders = new Map(recordFolders(root, gaps).map((folder) => [folder, readRecordFolder(folder)]));
  if (blobs.size === 0 && folders.size === 0 && gaps.length === 0) return { groups: [], kept: [] };
  const named = hashesByFile([...folders.values()], gaps);
  const sessions = await listSessions(root);
  const [gap] = [...gaps, ...sessions.gaps];
  if (gap) return unreadablePlan(request, gap);

  const plan: RemovalPlan = { groups: [], kept: [] };
  const releases = confirmedTargets(sessions, request, plan.kept).flatMap((target) => {
    const folder = folders.get(recordFolder(root, target.entry.nativeId));
    return folder ? releaseOf(target, folder, named, request.nowMs, plan.kept) : [];
  });
  const released = new Set(releases.flatMap((release) => release.released));
  const needed = new Set([...named].flatMap(([file, hashes]) => (released.has(file) ? [] : hashes)));
  const filesOf = (hash: string) => blobs.get(hash) ?? [];
  plan.groups = releaseGroups(releases, { filesOf, isNeeded: (hash) => needed.has(hash) }, plan.kept);

  if (request.unreferenced) {
    const everNamed = new Set([...named.values()].flat());
    const leaked = [...blobs.keys()].filter((hash) => !everNamed.has(hash));
    addUnreferenced(plan, UNUSED_CONTENT, leaked.flatMap(filesOf), request.nowMs);
    const { store } = dockPaths(root);
    const taken = new Set(
      releases.flatMap((release) => (release.takesFolder ? recordFolder(root, release.sessionId) : [])),
    );
    const temporary = [
      ...entriesOf(store, []).flatMap(({ name }) => (isTemporaryName(name) ? join(store, name) : [])),
      ...[...folders.values()].flatMap((folder) => folder.temporary).filter((file) => !taken.has(dirname(file))),
    ];
    addUnreferenced(plan, STALE_TEMPORARY, temporary, request.nowMs);
  }
  return plan;
}

/** A cleaned record counts too, since what survives of it is still shown. So does what a damaged one spells out. */
function hashesByFile(folders: RecordFolder[], gaps: Problem[]): Map<string, string[]> {
  const named = new Map<string, string[]>();
  for (const { records, strays, unreadable } of folders) {
    gaps.push(...unreadable);
    for (const { file, record } of records) named.set(file, hashesOf(record));
    for (const file of strays) {
      const read = salvage(file);
      if (read.state === 'failed') gaps.push(read.problem);
      if (read.state === 'ok') named.set(file, read.value.hashes);
    }
  }
  return named;
}

function releaseOf(
  { entry, turnIds }: RemovalTarget,
  { folder, records, strays }: RecordFolder,
  named: Map<string, string[]>,
  nowMs: number,
  kept: KeptData[],
): DockRelease {
  const sessionId = entry.nativeId;
  const asked = turnIds === 'all' ? null : new Set(turnIds.map(turnNumberOf));
  const going = records.filter(({ file, record }) => {
    if (asked && !asked.has(record.turn)) return false;
    const stays = record.pinned || record.status === 'open';
    if (stays) kept.push({ sessionId, reason: record.pinned ? 'pinned' : 'open', path: file });
    return !stays;
  });
  const removesRecords = entry.state === 'deleted' && asked === null;
  const takesFolder = removesRecords && going.length === records.length;
  const files = [...going.map(({ file }) => file), ...(takesFolder ? strays : [])];
  // Deleting a live session's record would renumber the plugin's dock and lift the refusals that it causes.
  const recordSteps = removesRecords
    ? (takesFolder ? [folder] : files).map(trash)
    : going.filter(({ record }) => !record.contentRemoved).map(({ file }) => markCleaned(file, nowMs));
  // Consecutive turns share a blob. Were the session's cleaned records to hold on to it, nothing would ever be freed.
  const cleaned = records.filter(({ record }) => record.contentRemoved && !record.pinned).map(({ file }) => file);
  const hashes = new Set(files.flatMap((file) => named.get(file) ?? []));
  return { sessionId, recordSteps, hashes, released: [...files, ...cleaned], takesFolder };
}
