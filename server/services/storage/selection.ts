import { eq, or, type SQL, sql } from 'drizzle-orm';
import type { Skipped } from '../../../shared/api/plans.ts';
import type { SourceInfo } from '../../../shared/model.ts';
import { checkpoints, type SessionRow } from '../../db/index-schema.ts';
import type { Hold, TurnFacts } from '../../domain/retention.ts';
import type { RemovalTarget } from '../../stores/parts.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { IndexedSession, SessionEntry } from '../../stores/store.ts';
import type { Core } from '../core.ts';
import type { StoreRemoval } from '../operations/draft.ts';

/** An agent that wrote to a session this recently may only be waiting for its user. */
export const QUIET_MS = 3_600_000;

/** After loading this many sessions' turns, other requests get their chance. */
const SCANS_AT_ONCE = 20;

type Action = keyof SourceInfo['unsupported'];

export interface Turn extends TurnFacts {
  nativeId: string;
  /** The store's own record says that it is pinned or open, so its adapter spares it. */
  sparedByStore: boolean;
  /** It names no file, or its content is already gone. */
  empty: boolean;
}

/** What to take of one session. */
export interface Choice {
  row: SessionRow;
  turnIds: RemovalTarget['turnIds'];
}

export const isProtected = (turn: TurnFacts): boolean => turn.pinned || turn.open;

export function supports({ source, state }: Pick<SessionRow, 'source' | 'state'>, action: Action): boolean {
  // What makes a session's cleanup unsafe is its agent's undo, which a deleted session no longer has.
  return !adapterFor(source).info.unsupported[action] || (action === 'sessionCleanup' && state === 'deleted');
}

export function holdOf({ indexer, now }: Core, row: SessionRow, action: Action): Hold | undefined {
  if (row.running) return 'running';
  if (!supports(row, action)) return 'unsupported';
  if (!indexer.health.get(row.storeId)?.complete || row.scannedAt === null) return 'unreadable';
  const entry: SessionEntry | null = JSON.parse(row.entry ?? 'null');
  return entry && now() - entry.modifiedAtMs < QUIET_MS ? 'recent' : undefined;
}

export function skippedSession(row: SessionRow, reason: Hold, action: Action): Skipped {
  const note = reason === 'unsupported' ? adapterFor(row.source).info.unsupported[action] : undefined;
  return { reason, sessionId: row.id, title: row.title, note };
}

export function skippedTurn(row: SessionRow, turn: TurnFacts): Skipped {
  return { reason: turn.pinned ? 'pinned' : 'open', sessionId: row.id, checkpointId: turn.id, title: row.title };
}

/** In session order, by session. */
export function turnsBySession({ index }: Core, filter?: SQL): Map<string, Turn[]> {
  const { id, sessionId, startedAtMs, storePinned, copied, storeStatus, fileCount, turn } = checkpoints;
  const rows = index
    .select({
      ...{ id, sessionId, startedAtMs, storePinned, copied, storeStatus, fileCount },
      nativeId: sql<string>`${turn} ->> 'nativeId'`,
      cleaned: sql<number | null>`${turn} ->> 'cleaned'`,
    })
    .from(checkpoints)
    .where(filter)
    .orderBy(sessionId, checkpoints.number)
    .all();
  const bySession = new Map<string, Turn[]>();
  for (const row of rows) {
    const open = row.storeStatus === 'open';
    const turns = bySession.get(row.sessionId) ?? [];
    bySession.set(row.sessionId, turns);
    turns.push({
      id: row.id,
      nativeId: row.nativeId,
      startedAtMs: row.startedAtMs,
      pinned: row.storePinned || row.copied,
      open,
      sparedByStore: row.storePinned || (open && !row.copied),
      empty: row.fileCount === 0 || Boolean(row.cleaned),
    });
  }
  return bySession;
}

/** Sessions with a turn that is pinned or open. */
export function protectedSessionIds({ index }: Core): Set<string> {
  const { key, storePinned, copied, status, sessionId } = checkpoints;
  const flagged = sql`${key} in (select key from checkpoints indexed by checkpoints_by_standing
    where ${or(eq(storePinned, true), eq(copied, true), eq(status, 'open'))})`;
  const rows = index.selectDistinct({ sessionId }).from(checkpoints).where(flagged).all();
  return new Set(rows.map((row) => row.sessionId));
}

/** Turns choices into requests for the adapters, and remembers each session's scan for the next time it is asked. */
export class Removals {
  private readonly scans = new Map<string, IndexedSession | undefined>();

  constructor(private readonly core: Core) {}

  /** `sweptStoreIds` also give up the data that no session names. */
  async of(choices: Choice[], sweptStoreIds: string[] = []): Promise<StoreRemoval[]> {
    const removals = new Map<string, StoreRemoval>();
    for (const [storeId, store] of this.core.roots.all()) {
      removals.set(storeId, { store, targets: [], unreferenced: sweptStoreIds.includes(storeId) });
    }
    for (const { row, turnIds } of choices) {
      if (!this.scans.has(row.id)) {
        this.scans.set(row.id, this.core.sessions.indexed(row));
        if (this.scans.size % SCANS_AT_ONCE === 0) await new Promise(setImmediate);
      }
      const indexed = this.scans.get(row.id);
      if (indexed) removals.get(row.storeId)?.targets.push({ ...indexed, turnIds });
    }
    return [...removals.values()].filter(({ targets, unreferenced }) => unreferenced || targets.length > 0);
  }
}
