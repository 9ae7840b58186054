import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Problem, SessionState } from '../../../shared/model.ts';
import type { ExpiryRule, Listing, SessionEntry } from '../store.ts';
import { statFile } from '../support/disk.ts';
import { stampOfStat } from '../support/file-stamps.ts';
import { isRecent } from '../support/recent.ts';
import { loadZstd } from '../support/zstd.ts';
import { unescapeName } from './home.ts';
import { lockHolders } from './liveness.ts';
import type { LogHeader } from './log-events.ts';
import { isUnusedCopy, peekHeader } from './session-log.ts';
import { archivedIds, cachedTitle } from './storages.ts';
import { entriesOf, mayBeFolder, sha1 } from './store-files.ts';

export const LOCK_NAME = 'session.lock';
export const NEWEST_FORMAT = 4;
const WATCHED_SESSIONS = 16;
const LOG_NAME = /^session(?:\.v\d+)?\.jsonl(?:\.zstd)?$/;

export interface SessionFolder {
  folder: string;
  log: string | null;
  /** The highest that the name of a file in it gives. */
  format: number;
  stamp: string;
  modifiedAtMs: number;
  /** A DSH process has the session open. */
  held: boolean;
  /** Ids of the subagents below it, at any depth. */
  subagents: string[];
  isSubagent: boolean;
}

/** The conversations of one DSH home, as they are on disk now. */
export interface Sessions {
  root: string;
  byId: Map<string, SessionFolder>;
  archived: Set<string>;
  /** Why the absence of a folder proves nothing. Empty when every conversation could be listed. */
  gaps: Problem[];
  /** The SQLite backend keeps sessions without a folder. */
  hasDatabase: boolean;
  problems: Problem[];
}

export interface LogPlace {
  log: string | null;
  subagentLogs: string[];
  /** For a copy in a new folder, or a fork of one: when it left the old folder. */
  movedAtMs?: number;
}

/** What a plugin adds to a session's entry. */
export interface PluginData<Place> {
  stamps: unknown;
  modifiedAtMs: number;
  expiry: ExpiryRule;
  place: Place;
}

// A header never changes.
const headers = new LRUCache<string, LogHeader>({ max: 50_000 });

export async function listSessions(root: string): Promise<Sessions> {
  const folder = join(root, 'sessions');
  const gaps: Problem[] = [];
  const problems: Problem[] = [];
  const byId = new Map<string, SessionFolder>();
  const projects = entriesOf(folder, gaps).filter(mayBeFolder);
  if (projects.length === 0 && gaps.length === 0) {
    const detail = 'It is missing or empty, so deleted sessions cannot be told from live ones.';
    gaps.push({ code: 'cannot-list', file: folder, detail });
  }
  let locked: Map<number, number> | undefined;
  const isHeld = (lockFile: string) => {
    const stat = statFile(lockFile);
    locked ??= lockHolders();
    return stat.state === 'ok' && locked.has(stat.value.ino);
  };
  for (const project of projects.filter(({ name }) => name !== '.segments')) {
    for (const { name } of entriesOf(join(folder, project.name), gaps).filter(mayBeFolder)) {
      const session = readFolder(join(folder, project.name, name), isHeld, problems);
      const id = unescapeName(name);
      if (session.modifiedAtMs >= (byId.get(id)?.modifiedAtMs ?? 0)) byId.set(id, session);
    }
  }
  await loadZstd();
  linkSubagents(byId);
  gaps.push(...newerLogIn(byId));
  const hasDatabase = projects.some(({ name }) => name === '.segments');
  return { root, byId, archived: archivedIds(root, problems), gaps, hasDatabase, problems };
}

function readFolder(folder: string, isHeld: (lockFile: string) => boolean, problems: Problem[]): SessionFolder {
  const names = entriesOf(folder, problems).map(({ name }) => name);
  const generation = (name: string) => Number(/^session\.v(\d+)\./.exec(name)?.[1] ?? 0);
  // An upgrade writes a new log beside the old one, which stays frozen.
  const newest = names
    .filter((name) => LOG_NAME.test(name))
    .sort((a, b) => generation(a) - generation(b))
    .at(-1);
  const held = names.includes(LOCK_NAME) && isHeld(join(folder, LOCK_NAME));
  const session: SessionFolder = {
    folder,
    log: null,
    format: Math.max(0, ...names.map(generation)),
    stamp: '',
    modifiedAtMs: 0,
    held,
    subagents: [],
    isSubagent: false,
  };
  if (!newest) return session;
  const log = join(folder, newest);
  const stat = statFile(log);
  if (stat.state === 'failed') problems.push(stat.problem);
  if (stat.state !== 'ok') return session;
  if (stat.value.isFile()) {
    return {
      ...session,
      log,
      stamp: `${log}:${stampOfStat(stat.value)}`,
      modifiedAtMs: Math.max(0, stat.value.mtimeMs),
    };
  }
  problems.push({ code: 'cannot-read', file: log, detail: 'It is not a regular file.' });
  return session;
}

function headerOf(session: SessionFolder | undefined): LogHeader | null {
  if (!session?.log) return null;
  const header = headers.get(session.log) ?? peekHeader(session.log);
  if (header) headers.set(session.log, header);
  return header;
}

/** The sessions that it was forked from, nearest first, as far as they still exist. */
function forkLineOf(sessions: Sessions, id: string): { id: string; forkedAtMs: number; isMoved: boolean }[] {
  const line = new Map<string, { id: string; forkedAtMs: number; isMoved: boolean }>();
  let header = headerOf(sessions.byId.get(id));
  while (header?.parentId && !header.isSubagent && header.parentId !== id && !line.has(header.parentId)) {
    if (!sessions.byId.has(header.parentId)) break;
    const parent = headerOf(sessions.byId.get(header.parentId));
    const isMoved = parent !== null && parent.cwd !== header.cwd;
    line.set(header.parentId, { id: header.parentId, forkedAtMs: header.createdAtMs, isMoved });
    header = parent;
  }
  return [...line.values()];
}

/**
 * The sessions that hold the checkpoints of the turns that a fork inherited, nearest first.
 * A deleted one lends nothing, so that cleaning it up changes no other session. Nor does one in another folder, whose
 * files are not the fork's to restore.
 */
export function ancestorsOf(sessions: Sessions, id: string): { id: string; forkedAtMs: number }[] {
  const line = forkLineOf(sessions, id);
  const moved = line.findIndex(({ isMoved }) => isMoved);
  return moved < 0 ? line : line.slice(0, moved);
}

/** Forks of a plugin's sessions that have no record yet. The plugin lists them, so that their ids last. */
export function unrecordedForks(sessions: Sessions, recorded: { has(id: string): boolean }): string[] {
  return [...sessions.byId.keys()].filter(
    (id) => !recorded.has(id) && forkLineOf(sessions, id).some((parent) => recorded.has(parent.id)),
  );
}

/** A newer DSH may keep conversations where we do not look, so one such log puts the whole listing in doubt. */
function newerLogIn(byId: Map<string, SessionFolder>): Problem[] {
  for (const session of byId.values()) {
    const format = Math.max(session.format, headerOf(session)?.version ?? 0);
    if (format <= NEWEST_FORMAT) continue;
    const detail = `Its log is in format ${format}, from a newer DeepSeek Harness. Formats up to ${NEWEST_FORMAT} are known.`;
    return [{ code: 'unknown-format', file: session.folder, detail }];
  }
  return [];
}

function linkSubagents(byId: Map<string, SessionFolder>): void {
  const parents = new Map<string, string>();
  for (const [id, session] of byId) {
    const header = headerOf(session);
    session.isSubagent = header?.isSubagent ?? false;
    if (header?.isSubagent && header.parentId) parents.set(id, header.parentId);
  }
  for (const id of parents.keys()) {
    const seen = new Set([id]);
    for (let above = parents.get(id); above !== undefined && !seen.has(above); above = parents.get(above)) {
      seen.add(above);
      byId.get(above)?.subagents.push(id);
    }
  }
}

export function stateOf(sessions: Sessions, id: string): SessionState {
  if (!sessions.byId.has(id) && sessions.gaps.length === 0 && !sessions.hasDatabase) return 'deleted';
  return sessions.archived.has(id) ? 'archived' : 'live';
}

export function isRunning(session: SessionFolder, nowMs: number): boolean {
  if (session.held) return true;
  if (!isRecent(session.modifiedAtMs, nowMs)) return false;
  const header = headerOf(session);
  return !(session.log && header && isUnusedCopy(session.log, header));
}

export function sessionEntry<Place>(
  sessions: Sessions,
  id: string,
  data: PluginData<Place>,
  nowMs: number,
): SessionEntry<Place & LogPlace> {
  const own = sessions.byId.get(id);
  const subagents = own?.subagents.flatMap((subagent) => sessions.byId.get(subagent) ?? []) ?? [];
  const folders = own ? [own, ...subagents] : [];
  const state = stateOf(sessions, id);
  const logStamps = own?.log ? folders.map(({ stamp }) => stamp) : cachedTitle(sessions.root, id);
  const movedAtMs = forkLineOf(sessions, id).find(({ isMoved }) => isMoved)?.forkedAtMs;
  const running = own?.log
    ? folders.some((folder) => isRunning(folder, nowMs))
    : state !== 'deleted' && isRecent(data.modifiedAtMs, nowMs);
  return {
    nativeId: id,
    fingerprint: sha1(JSON.stringify([logStamps, data.stamps, running, movedAtMs])),
    state,
    ...(state === 'deleted' && { deletedBecause: 'log-gone' }),
    running,
    modifiedAtMs: folders.reduce((latest, folder) => Math.max(latest, folder.modifiedAtMs), data.modifiedAtMs),
    // The plugins trim a session only while they record it.
    expiry: state === 'deleted' ? { ...data.expiry, keepsLast: undefined } : data.expiry,
    place: {
      ...data.place,
      log: own?.log ?? null,
      subagentLogs: subagents.flatMap(({ log }) => log ?? []),
      ...(movedAtMs !== undefined && { movedAtMs }),
    },
  };
}

/** `awaited` is the folder in which the plugin's first record will appear. */
export function nothingFound<Place>(awaited: string): Listing<Place> {
  return { found: false, complete: true, sessions: [], problems: [], watch: [awaited] };
}

/** Joins a plugin's own listing to what is known of the conversations. */
export function pluginListing<Place>(
  sessions: Sessions,
  entries: SessionEntry<Place>[],
  own: { gaps: Problem[]; problems: Problem[]; watch: string[]; foldersOf?(entry: SessionEntry<Place>): string[] },
): Listing<Place> {
  const gaps = [...own.gaps, ...(entries.length > 0 ? sessions.gaps : [])];
  const recent = entries
    .filter(({ state }) => state !== 'deleted')
    .sort((a, b) => b.modifiedAtMs - a.modifiedAtMs)
    .slice(0, WATCHED_SESSIONS)
    .flatMap((entry) => [sessions.byId.get(entry.nativeId)?.folder ?? [], own.foldersOf?.(entry) ?? []].flat());
  return {
    found: true,
    complete: gaps.length === 0,
    sessions: entries,
    problems: [...gaps, ...own.problems, ...sessions.problems],
    watch: [...own.watch, ...recent],
  };
}
