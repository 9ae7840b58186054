import type { Skipped } from '../../../shared/api/plans.ts';
import type { SourceInfo } from '../../../shared/model.ts';
import type { Shield } from '../../domain/retention.ts';
import { isOnlyOurs, type KnownSession, type TurnFacts } from '../../domain/turn.ts';
import type { RemovalTarget } from '../../stores/parts.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { IndexedSession, SessionEntry } from '../../stores/store.ts';
import type { History } from '../history/history.ts';
import type { Indexer } from '../indexing/indexer.ts';
import type { StoreRoots } from '../indexing/store-roots.ts';
import type { StoreRemoval } from '../operations/draft.ts';

/** An agent that wrote to a session this recently may only be waiting for its user. */
export const QUIET_MS = 3_600_000;

/** After loading this many sessions' turns, other requests get their chance. */
const SCANS_AT_ONCE = 20;

type Action = keyof SourceInfo['unsupported'];

export interface SelectionParts {
  history: History;
  indexer: Indexer;
  roots: StoreRoots;
  now(): number;
}

/** What to take of one session. */
export interface Choice {
  session: KnownSession;
  turnIds: RemovalTarget['turnIds'];
  onlyOurs?: boolean;
}

export const isProtected = ({ pinned, flagged, open }: TurnFacts): boolean => pinned || flagged || open;

export const isGone = ({ cleaned, remnant }: TurnFacts): boolean => cleaned && !remnant;

/** It names no file, or its content is already gone. */
export const isEmpty = (turn: TurnFacts): boolean => turn.fileCount === 0 || isGone(turn);

export function supports({ source, state }: Pick<KnownSession, 'source' | 'state'>, action: Action): boolean {
  const { clean, info } = adapterFor(source);
  // What makes a session's cleanup unsafe is its agent's undo, which a deleted session no longer has.
  return clean !== undefined && (!info.unsupported[action] || (action === 'sessionCleanup' && state === 'deleted'));
}

export function shieldOf({ indexer, now }: SelectionParts, session: KnownSession, action: Action): Shield | undefined {
  if (session.running) return 'running';
  // Whatever has become of the agent's folder is then no matter.
  if (isOnlyOurs(session)) return undefined;
  if (!supports(session, action) && !session.isKept) return 'unsupported';
  if (!indexer.health.get(session.storeId)?.complete || session.scannedAt === null) return 'unreadable';
  const entry: SessionEntry | null = JSON.parse(session.entry ?? 'null');
  // The adapter tells the user why when a session is cleaned by hand.
  if (action === 'retention' && entry?.indispensable && session.state === 'live' && !session.isKept)
    return 'unsupported';
  return entry && now() - entry.modifiedAtMs < QUIET_MS ? 'recent' : undefined;
}

export function skippedSession({ id, source, title }: KnownSession, reason: Shield, action: Action): Skipped {
  const note = reason === 'unsupported' ? adapterFor(source).info.unsupported[action] : undefined;
  return { reason, sessionId: id, title, note };
}

export function skippedTurn({ title }: KnownSession, { id, sessionId, pinned, flagged }: TurnFacts): Skipped {
  return { reason: pinned || flagged ? 'pinned' : 'open', sessionId, checkpointId: id, title };
}

/** Turns choices into requests for the adapters, and remembers each session's scan for the next time it is asked. */
export class StoreRequests {
  private readonly scans = new Map<string, IndexedSession | undefined>();

  constructor(private readonly parts: SelectionParts) {}

  /** `sweptStoreIds` also give up the data that no session names. */
  async of(choices: Choice[], sweptStoreIds: string[] = []): Promise<StoreRemoval[]> {
    const removals = new Map<string, StoreRemoval>();
    for (const [storeId, store] of this.parts.roots.all()) {
      removals.set(storeId, { store, targets: [], unreferenced: sweptStoreIds.includes(storeId) });
    }
    for (const { session, ...what } of choices) {
      if (!this.scans.has(session.id)) {
        this.scans.set(session.id, this.parts.history.sessions.indexed(session));
        if (this.scans.size % SCANS_AT_ONCE === 0) await new Promise(setImmediate);
      }
      const indexed = this.scans.get(session.id);
      if (indexed) removals.get(session.storeId)?.targets.push({ ...indexed, ...what });
    }
    return [...removals.values()].filter(({ targets, unreferenced }) => unreferenced || targets.length > 0);
  }
}
