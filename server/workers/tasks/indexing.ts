import type { Problem } from '../../../shared/model.ts';
import { type StoredTurn, scannedTurnOf, type TurnRow, turnRowsOf } from '../../db/turn-row.ts';
import { digestOf, sessionIdOf, storeIdOf } from '../../domain/ids.ts';
import { causeOf } from '../../domain/system-error.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { Listing, MidTurn, Scan, ScannedSession, SessionEntry, Store } from '../../stores/store.ts';

/** More than this many from one reading would only bury the others. */
const MAX_PROBLEMS = 200;

export interface ListedSession {
  id: string;
  nativeId: string;
  /** Scan the session again when this differs from last time. */
  stamp: string;
  modifiedAtMs: number;
  isDeleted: boolean;
  entryJson: string;
}

export interface StoreListing extends Omit<Listing, 'sessions'> {
  digest: number;
  sessions: ListedSession[];
}

export interface ScanRequest {
  id: string;
  entryJson: string;
  previous?: { scanned: string | null; cursor: string; turns: StoredTurn[]; problems: Problem[] };
}

export interface ScanResult {
  id: string;
  problems: Problem[];
  /** Left out when the scan failed, so that what the index has stays. */
  scan?: { session: ScannedSession | null; cursor: string; turns: TurnRow[] };
}

const failure = (store: Store, error: unknown): Problem => ({
  code: 'index-failed',
  file: store.root,
  detail: causeOf(error),
});

/** Calling this makes a worker import the adapters. */
export function load(): void {}

/** Null when the listing still has `knownDigest`, which is the usual answer and spares copying it. */
export async function listStore(store: Store, nowMs: number, knownDigest?: number): Promise<StoreListing | null> {
  const listing = await adapterFor(store.source)
    .list(store, nowMs)
    .catch(
      (error): Listing => ({
        found: true,
        complete: false,
        sessions: [],
        watch: [],
        problems: [failure(store, error)],
      }),
    );
  const settings = digestOf(JSON.stringify(store));
  const digest = digestOf(settings + JSON.stringify(listing));
  if (digest === knownDigest) return null;
  const storeId = storeIdOf(store);
  const sessions = listing.sessions.map((entry) => ({
    id: sessionIdOf(storeId, entry.nativeId),
    nativeId: entry.nativeId,
    stamp: String(digestOf(settings + entry.fingerprint)),
    modifiedAtMs: entry.modifiedAtMs,
    isDeleted: entry.state === 'deleted',
    entryJson: JSON.stringify(entry),
  }));
  return { ...listing, problems: listing.problems.slice(0, MAX_PROBLEMS), digest, sessions };
}

export async function scanSessions(store: Store, requests: ScanRequest[]): Promise<ScanResult[]> {
  const results: ScanResult[] = [];
  for (const { id, entryJson, previous } of requests) {
    try {
      const entry: SessionEntry = JSON.parse(entryJson);
      const earlier: Scan | undefined = previous && {
        session: JSON.parse(previous.scanned ?? 'null'),
        cursor: JSON.parse(previous.cursor),
        turns: previous.turns.map(scannedTurnOf),
        problems: previous.problems,
      };
      const { session, cursor, turns, problems } = await adapterFor(store.source).scan(store, entry, earlier);
      results.push({
        id,
        problems: problems.slice(0, MAX_PROBLEMS),
        scan: { session, cursor: JSON.stringify(cursor ?? null), turns: session ? turnRowsOf(store, id, turns) : [] },
      });
    } catch (error) {
      results.push({ id, problems: [failure(store, error)] });
    }
  }
  return results;
}

export function midTurn(store: Store, entry: SessionEntry, nowMs: number): Promise<MidTurn | null> {
  return adapterFor(store.source).midTurn(store, entry, nowMs);
}
