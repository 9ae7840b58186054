import { join } from 'node:path';
import type { LocalText } from '../../../../shared/model.ts';
import type { KeepReason } from '../../../../shared/reasons.ts';
import type { RemovalPlan, RemovalRequest, StoreStep } from '../../parts.ts';
import type { SessionEntry, Store } from '../../store.ts';
import { listFolder, statFile } from '../../support/disk.ts';
import { backupFolder, CHECKS_BACKUPS_SINCE, type Place } from '../layout.ts';
import { listSessions, markersOf } from '../listing/listing.ts';
import { openMarkers } from '../listing/markers.ts';
import { surveysOf } from '../listing/survey.ts';
import { isNewerFormat, NEWER_FORMAT } from '../newer-format.ts';
import { backupsOf, type Locator } from '../scanning/locator.ts';
import { scanSession } from '../scanning/scan.ts';
import { type Cursor, type Reading, readSession } from '../scanning/session-reading.ts';
import { looseFilesBySession } from './loose-files.ts';
import { backupNamesOf } from './usage.ts';

const QUIET_MS = 60 * 60_000;

const REWIND_WOULD_DELETE: LocalText = {
  en: `Claude Code older than ${CHECKS_BACKUPS_SINCE} last wrote this session. Without these backups its /rewind could delete newer files and restore none. They can go once the session is deleted, or resumed in a newer version.`,
  zh: `此会话最后由低于 ${CHECKS_BACKUPS_SINCE} 的 Claude Code 写入。缺少这些备份时，它的 /rewind 可能删除较新的文件，却不恢复任何文件。删除该会话或用新版本继续对话后即可清理。`,
};

type Entry = SessionEntry<Place>;

const trash = (path: string): StoreStep => ({ type: 'trash', path });

function tryReading(store: Store, { place, nativeId }: Entry): Reading | undefined {
  try {
    return place.transcript ? readSession(join(store.root, place.transcript), nativeId) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The backups that only these turns use. Whatever another turn's snapshot names stays, even for a file that the turn
 * did not change: Claude Code's own rewind to that turn needs it, and the first copy of each file tracked since.
 */
function planTurns(store: Store, entry: Entry, turnIds: string[]): { paths: string[]; reason?: KeepReason } {
  if (turnIds.length === 0 || !entry.place.hasBackups || !entry.place.transcript) return { paths: [] };
  const reading = tryReading(store, entry);
  if (!reading || reading.problems.length > 0) return { paths: [], reason: 'unreadable' };
  const leaving = new Set(turnIds);
  const [wanted, needed] = [new Set<unknown>(), new Set<unknown>()];
  let followsKeptTurn = false;
  for (const { nativeId, locator } of reading.turns) {
    const { backups = [], firstCopies = [] } = reading.transcript.book.byId.get(nativeId) ?? {};
    for (const name of [...backups, ...backupsOf(locator)]) (leaving.has(nativeId) ? wanted : needed).add(name);
    if (followsKeptTurn) for (const number of firstCopies) needed.add(backups[number]);
    followsKeptTurn ||= !leaving.has(nativeId);
  }
  const names = backupNamesOf(store, entry.nativeId).filter((name) => wanted.has(name));
  const folder = backupFolder(store.root, entry.nativeId);
  return {
    paths: names.filter((name) => !needed.has(name)).map((name) => join(folder, name)),
    reason: names.some((name) => needed.has(name)) ? 'shared' : undefined,
  };
}

function hasNoConversation(store: Store, entry: Entry): boolean {
  return entry.state === 'deleted' || scanSession(store, entry).session?.deletedBecause !== undefined;
}

function isQuiet(file: string, nowMs: number): boolean {
  const stat = statFile(file);
  return stat.state === 'ok' && nowMs - stat.value.mtimeMs >= QUIET_MS;
}

/** Writing to a file leaves its folder's time as it was, so the listing has not seen it. */
function holdsRecentFile(folder: string, nowMs: number): boolean {
  const listed = listFolder(folder);
  return (listed.state === 'ok' ? listed.value : []).some((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? holdsRecentFile(path, nowMs) : entry.isFile() && !isQuiet(path, nowMs);
  });
}

export function planRemoval(store: Store, request: RemovalRequest<Place, Cursor | null, Locator>): RemovalPlan {
  const surveys = surveysOf(store);
  const listing = listSessions(store, request.nowMs, surveys);
  const plan: RemovalPlan = { groups: [], kept: [] };
  if (!listing.complete) {
    const path = listing.problems[0]?.file;
    const sessionIds = [...request.targets.map(({ entry }) => entry.nativeId), ...(request.unreferenced ? [null] : [])];
    return { groups: [], kept: sessionIds.map((sessionId) => ({ sessionId, reason: 'unreadable', path })) };
  }
  const entries = new Map(listing.sessions.map((entry) => [entry.nativeId, entry]));
  const markers = markersOf(surveys);
  let looseFiles: Map<string, string[]> | undefined;

  for (const target of request.targets) {
    const sessionId = target.entry.nativeId;
    const entry = entries.get(sessionId);
    if (!entry) continue;
    const wasDeleted = target.entry.state === 'deleted' || target.scan.session?.deletedBecause !== undefined;
    const { problems } = entry.fingerprint === target.entry.fingerprint ? target.scan : scanSession(store, entry);
    if (isNewerFormat(problems)) {
      plan.kept.push({ sessionId, reason: 'unsupported', note: NEWER_FORMAT });
      continue;
    }
    let paths: string[] = [];
    let reason: KeepReason | undefined;
    // A session that is idle in a container is not listed as running, and may still be open.
    if (entry.running || openMarkers(markers, sessionId, entry.modifiedAtMs, request.nowMs).length > 0)
      reason = 'running';
    else if (wasDeleted && !hasNoConversation(store, entry)) reason = 'changed';
    else if (!wasDeleted && entry.indispensable) reason = 'unsupported';
    else if (target.turnIds !== 'all') ({ paths, reason } = planTurns(store, entry, target.turnIds));
    else {
      if (wasDeleted) {
        looseFiles ??= looseFilesBySession(store.root);
        paths = [
          ...(looseFiles.get(sessionId) ?? []),
          ...entry.place.sideFolders.map((path) => join(store.root, path)),
        ];
      }
      // Last, so that a cleanup which stops halfway leaves the session listed.
      if (entry.place.hasBackups) paths.push(backupFolder(store.root, sessionId));
      if (paths.some((path) => holdsRecentFile(path, request.nowMs))) [paths, reason] = [[], 'recent'];
    }
    if (paths.length > 0) plan.groups.push({ sessionId, steps: paths.map(trash) });
    if (reason) plan.kept.push({ sessionId, reason, ...(reason === 'unsupported' && { note: REWIND_WOULD_DELETE }) });
  }

  if (request.unreferenced && listing.found) {
    const folders = [surveys.own, ...surveys.neighbours.map(({ survey }) => survey)];
    const isKnown = (id: string) => markers.bySession.has(id) || folders.some(({ sessions }) => sessions.has(id));
    const paths = [...(looseFiles ?? looseFilesBySession(store.root))]
      .filter(([id, files]) => !isKnown(id) && files.every((file) => isQuiet(file, request.nowMs)))
      .flatMap(([, files]) => files);
    const label = { en: 'Logs and to-do lists of sessions that are gone', zh: '已不存在的会话留下的日志和待办列表' };
    if (paths.length > 0) plan.groups.push({ sessionId: null, label, steps: paths.map(trash) });
  }
  return plan;
}
