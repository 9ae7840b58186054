import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { DAY_MS } from '../../../shared/expiry.ts';
import type { Problem } from '../../../shared/model.ts';
import { isGitInstalled } from '../../git/run-git.ts';
import type { Listing, SessionEntry, Store } from '../store.ts';
import { stampOf } from '../support/file-stamps.ts';
import { gitMissingProblem } from '../support/git-folder.ts';
import { isRecent } from '../support/recent.ts';
import { digestOf, Survey } from '../support/survey.ts';
import { listDatabase, openDatabase } from './database.ts';
import { listJsonSessions, openJsonSessions } from './json-sessions.ts';
import type { Conversations, ListedSession, SessionPlace } from './records.ts';
import { listSnapshotStores, type SnapshotStore, storesOf } from './snapshot-stores.ts';

/** OpenCode runs `git gc --prune=7.days`, and no ref protects a snapshot. */
const SNAPSHOT_AGE_MS = 7 * DAY_MS;

export interface Place extends SessionPlace {
  gitDirs: string[];
  /** Changes when trees may have gone or come back. */
  gitStamp: string;
}

export interface Inventory {
  databases: string[];
  /** Every copy: a session that was imported is in a database and in JSON. */
  sessions: ListedSession[];
  stores: SnapshotStore[];
  /** What could not be read. With any of these, unknown is not unused. */
  problems: Problem[];
  warnings: Problem[];
}

const isDatabaseName = (name: string): boolean => /^opencode(?:-.+)?\.db$/.test(name);

export function takeInventory({ root, options }: Store): Inventory {
  const survey = new Survey();
  const inRoot = survey.entries(root).flatMap(({ name }) => (isDatabaseName(name) ? [join(root, name)] : []));
  const named = options.database ? [resolve(root, options.database)] : [];
  const databases = [...new Set([...inRoot, ...named])];
  const warnings: Problem[] = [];
  const inDatabases = databases.flatMap((file) => {
    const listing = survey.value(listDatabase(file));
    if (listing?.hasSecondEngineRows) {
      const detail =
        'The session_message table has turns of a newer engine. They are not shown; their snapshots are kept.';
      warnings.push({ code: 'unknown-format', file, detail });
    }
    return listing?.sessions ?? [];
  });
  const sessions = [...inDatabases, ...listJsonSessions(survey, root)];
  const stores = listSnapshotStores(survey, root);
  // Only the flat layout is older than the database.
  const needsDatabase = ({ name }: SnapshotStore) => name !== null || !existsSync(join(root, 'storage', 'session'));
  if (databases.length === 0 && stores.some(needsDatabase)) {
    const detail = 'There are snapshots but no sessions database. If OPENCODE_DB moved it, name it in Settings.';
    survey.problems.push({ code: 'cannot-read', file: join(root, 'opencode.db'), detail });
  }
  return { databases, sessions, stores, problems: survey.problems, warnings };
}

/** One copy of each session: the newest in a database, or else the JSON one. */
export function distinctSessions({ sessions }: Inventory): ListedSession[] {
  const byId = new Map<string, ListedSession>();
  for (const session of sessions) {
    const known = byId.get(session.record.id);
    const isNewer = known?.place.kind === session.place.kind && session.modifiedAtMs > known.modifiedAtMs;
    if (!known || isNewer) byId.set(session.record.id, session);
  }
  return [...byId.values()];
}

export async function listSessions(store: Store, nowMs: number): Promise<Listing<Place>> {
  const inventory = takeInventory(store);
  const { databases, stores, problems, warnings } = inventory;
  const lacksGit = stores.length > 0 && !(await isGitInstalled());
  const byFolder = new Map<string, { own: SnapshotStore[]; gitStamp: string }>();
  const sessions = distinctSessions(inventory).map(({ record, place, stamp, modifiedAtMs }): SessionEntry<Place> => {
    const key = `${record.projectId} ${record.directory}`;
    let found = byFolder.get(key);
    if (!found) {
      const own = storesOf(stores, record);
      // Every collection rewrites the packs.
      const stamps = own.map(({ gitDir }) => [gitDir, stampOf(join(gitDir, 'objects', 'pack'))]);
      found = { own, gitStamp: digestOf([stamps, lacksGit, store.pathMap]) };
      byFolder.set(key, found);
    }
    // After an upgrade, nothing collects the flat stores any more.
    const isCollected = found.own.length > 0 && (place.kind === 'database' || databases.length === 0);
    return {
      nativeId: record.id,
      fingerprint: digestOf([record, place, stamp, found.gitStamp]),
      state: record.archived ? 'archived' : 'live',
      running: isRecent(modifiedAtMs, nowMs),
      modifiedAtMs,
      expiry: isCollected ? { turnAgeMs: SNAPSHOT_AGE_MS } : {},
      place: { ...place, gitDirs: found.own.map(({ gitDir }) => gitDir), gitStamp: found.gitStamp },
    };
  });
  const activeMessages = sessions
    .filter(({ running, place }) => running && place.kind === 'json')
    .map(({ nativeId }) => join(store.root, 'storage', 'message', nativeId));
  const found = databases.length + sessions.length + stores.length + problems.length > 0;
  return {
    found,
    complete: problems.length === 0,
    sessions,
    problems: [...problems, ...warnings, ...(lacksGit ? [gitMissingProblem(join(store.root, 'snapshot'))] : [])],
    watch: [...new Set([store.root, ...databases.map((file) => dirname(file)), ...activeMessages])],
  };
}

/** May throw. */
export function openConversations(store: Store, { kind, file }: SessionPlace): Conversations {
  return kind === 'database' ? openDatabase(file) : openJsonSessions(store.root, file);
}
