import type { TurnTotals } from '../../db/checkpoint-rows.ts';
import type { SessionRow } from '../../db/index-schema.ts';
import { storableText } from '../../db/turn-row.ts';
import { conversationIdOf, sessionIdOf, storeIdOf, workspaceIdOf } from '../../domain/ids.ts';
import { mapPath } from '../../domain/recorded-path.ts';
import type { ScannedSession, SessionEntry, Store } from '../../stores/store.ts';
import type { Overlay } from './user-overlay.ts';

const TITLE_CHARS = 1000;

export interface SessionFacts {
  store: Store;
  nativeId: string;
  /** All three are null when the store no longer lists the session. */
  entryJson: string | null;
  stamp: string | null;
  scanned: ScannedSession | null;
}

/** A session's row, from what its store says, what the user has added, and its turns. */
export function summarise(
  { store, nativeId, entryJson, stamp, scanned }: SessionFacts,
  { localTitle, saved }: Overlay,
  { firstPrompt, ...counts }: TurnTotals,
  isRead: boolean,
): Omit<SessionRow, 'lineageParentId'> {
  const storeId = storeIdOf(store);
  const entry: SessionEntry | null = JSON.parse(entryJson ?? 'null');
  const session: ScannedSession | undefined = scanned ?? saved?.session;
  const deletedBecause = !entry
    ? isRead
      ? 'store-gone'
      : 'not-read'
    : (scanned?.deletedBecause ?? (entry.state === 'deleted' ? (entry.deletedBecause ?? 'log-gone') : null));
  // A pin remembers the real title, where a deleted session's leftovers only hint at it.
  const agentTitle =
    (deletedBecause && saved?.session.title) || session?.title.trim() || firstPrompt?.trim().split('\n')[0] || '';
  const recorded = scanned?.workspace || saved?.session.workspace;
  const workspace = recorded ? mapPath(store.pathMap, recorded) : null;
  const idOf = (otherNativeId?: string): string | null => (otherNativeId ? sessionIdOf(storeId, otherNativeId) : null);
  return {
    id: sessionIdOf(storeId, nativeId),
    storeId,
    source: store.source,
    root: store.root,
    nativeId,
    conversationId: conversationIdOf(store.root, nativeId),
    visible: session !== undefined,
    entry: entryJson,
    scannedAt: stamp,
    scanned: scanned && JSON.stringify(scanned),
    title: storableText(localTitle ?? agentTitle, TITLE_CHARS),
    agentTitle: localTitle === undefined ? null : storableText(agentTitle, TITLE_CHARS),
    workspace,
    workspaceId: workspace && workspaceIdOf(workspace),
    state: deletedBecause === 'not-read' ? 'archived' : deletedBecause ? 'deleted' : (entry?.state ?? 'live'),
    deletedBecause,
    running: entry?.running ?? false,
    createdAtMs: Math.round(session?.createdAtMs ?? 0) || 0,
    updatedAtMs: Math.round(session?.updatedAtMs || entry?.modifiedAtMs || 0),
    expiresAtMs: entry?.expiry.atMs ?? null,
    turnAgeMs: entry?.expiry.turnAgeMs ?? null,
    keepsLast: entry?.expiry.keepsLast ?? null,
    countsOnlyChanges: entry?.expiry.countsOnlyChanges ?? false,
    forkedFromId: idOf(session?.forkedFrom),
    subagentOfId: idOf(session?.subagentOf),
    ...counts,
    lastNumber: Math.max(counts.lastNumber, (!entry && saved?.session.lastNumber) || 0),
  };
}
