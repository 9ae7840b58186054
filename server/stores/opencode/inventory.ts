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
import { type DatabaseListing, listDatabase, openDatabase } from './database.ts';
import { listJsonSessions, openJsonSessions } from './json-sessions.ts';
import type { Profile } from './profile.ts';
import { type Conversations, type ListedSession, majorOf, type SessionPlace } from './records.ts';
import { listSnapshotStores, type SnapshotStore, storesOf } from './snapshot-stores.ts';

/** Before version 2, the agent runs `git gc --prune=7.days`, and no ref protects a snapshot for longer. */
const SNAPSHOT_AGE_MS = 7 * DAY_MS;

export interface Place extends SessionPlace {
  gitDirs: string[];
  /** Changes when trees may have gone or come back. */
  gitStamp: string;
}

export interface Inventory {
  databases: string[];
  /** Those of them that have the tables of OpenCode 2. */
  v2Databases: string[];
  /** Every copy: a session that was imported is in a database and in JSON. */
  sessions: ListedSession[];
  stores: SnapshotStore[];
  /** What could not be read. With any of these, unknown is not unused. */
  problems: Problem[];
  /** What was read as far as it is understood. The same holds. */
  newerFormats: Problem[];
}

/** Folders under `storage/` with one file for each session. */
export const DIFF_CACHES = ['session_diff', 'session_diff_base'];

function newerFormatIn({ label, newestMajor, hasV2 }: Profile, listing: DatabaseListing): string | undefined {
  const table = listing.unknownTable ?? (listing.hasV2 && !hasV2 ? 'session_v2' : undefined);
  if (table) return `A newer ${label} than Rewindow knows wrote the table ${table}.`;
  const version = listing.sessions.find(({ record }) => majorOf(record.version) > newestMajor)?.record.version;
  return version && `${label} ${version} is newer than Rewindow knows.`;
}

export function takeInventory(profile: Profile, { root, options }: Pick<Store, 'root' | 'options'>): Inventory {
  const survey = new Survey();
  const inRoot = survey
    .entries(root)
    .flatMap(({ name }) => (profile.databaseNames.test(name) ? [join(root, name)] : []));
  const named = options.database ? [resolve(root, options.database)] : [];
  const databases = [...new Set([...inRoot, ...named])];
  const v2Databases: string[] = [];
  const newerFormats: Problem[] = [];
  const inDatabases = databases.flatMap((file) => {
    const listing = survey.value(listDatabase(file));
    const newer = listing && newerFormatIn(profile, listing);
    if (newer) {
      const detail = `${newer} Turns may be missing, and nothing is cleaned.`;
      newerFormats.push({ code: 'unknown-format', file, detail });
    }
    if (listing?.hasV2) v2Databases.push(file);
    return listing?.sessions ?? [];
  });
  const sessions = [...inDatabases, ...listJsonSessions(survey, root)];
  const stores = listSnapshotStores(survey, root);
  // Only the flat layout is older than the database.
  const needsDatabase = ({ name }: SnapshotStore) => name !== null || !existsSync(join(root, 'storage', 'session'));
  if (databases.length === 0 && stores.some(needsDatabase)) {
    const detail = `There are snapshots but no sessions database. If ${profile.databaseVariable} moved it, name it in Settings.`;
    survey.problems.push({ code: 'cannot-read', file: join(root, `${profile.name}.db`), detail });
  }
  return { databases, v2Databases, sessions, stores, problems: survey.problems, newerFormats };
}

const FORMATS: SessionPlace['kind'][] = ['json', 'database', 'v2'];

/** One copy of each session: that in the newest format, and of those the one that was written last. */
export function distinctSessions({ sessions }: Inventory): ListedSession[] {
  const rankOf = ({ place }: ListedSession) => FORMATS.indexOf(place.kind);
  const byId = new Map<string, ListedSession>();
  for (const session of sessions) {
    const known = byId.get(session.record.id);
    if (!known || (rankOf(session) - rankOf(known) || session.modifiedAtMs - known.modifiedAtMs) > 0)
      byId.set(session.record.id, session);
  }
  return [...byId.values()];
}

export async function listSessions(profile: Profile, store: Store, nowMs: number): Promise<Listing<Place>> {
  const inventory = takeInventory(profile, store);
  const { databases, stores, problems, newerFormats } = inventory;
  const lacksGit = stores.length > 0 && !(await isGitInstalled());
  const byFolder = new Map<string, { own: SnapshotStore[]; gitStamp: string }>();
  const sessions = distinctSessions(inventory).map((session): SessionEntry<Place> => {
    const { record, place, stamp, modifiedAtMs, isLeftover } = session;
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
    const isCollected = found.own.length > 0 && !isLeftover && (place.kind === 'database' || databases.length === 0);
    return {
      nativeId: record.id,
      fingerprint: digestOf([record, place, stamp, isLeftover, found.gitStamp]),
      state: isLeftover ? 'deleted' : record.archived ? 'archived' : 'live',
      running: !isLeftover && isRecent(modifiedAtMs, nowMs),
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
    problems: [...problems, ...newerFormats, ...(lacksGit ? [gitMissingProblem(join(store.root, 'snapshot'))] : [])],
    watch: [...new Set([store.root, ...databases.map((file) => dirname(file)), ...activeMessages])],
  };
}

/** May throw. */
export function openConversations(store: Store, place: SessionPlace): Conversations {
  return place.kind === 'json' ? openJsonSessions(store.root, place.file) : openDatabase(place);
}
