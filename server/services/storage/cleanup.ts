import type { Skipped } from '../../../shared/api/plans.ts';
import { isOnlyOurs, type KnownSession } from '../../domain/turn.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { Draft, Planner, Removal, StoreRemoval } from '../operations/draft.ts';
import {
  type Choice,
  isProtected,
  type SelectionParts,
  StoreRequests,
  shieldOf,
  skippedSession,
  skippedTurn,
} from './selection.ts';

export interface Selection extends Pick<Removal, 'turns'> {
  choices: Choice[];
  stores: StoreRemoval[];
  skipped: Skipped[];
}

/** All that may go of these sessions, and why the rest stays. */
export async function selectCleanup(
  parts: SelectionParts,
  sessions: KnownSession[],
  sweptStoreIds: string[],
): Promise<Selection> {
  const choices: Choice[] = [];
  const skipped: Skipped[] = [];
  for (const session of sessions) {
    // Where only pins remain of a session, its store has nothing to give up and nothing to hold back.
    const shield = session.entry === null ? undefined : shieldOf(parts, session, 'sessionCleanup');
    if (shield) {
      skipped.push(skippedSession(session, shield, 'sessionCleanup'));
      continue;
    }
    const turns = parts.history.turns.facts(session.id).get(session.id) ?? [];
    const staying = turns.filter(isProtected);
    // What the store's own records call pinned or open, its adapter spares.
    const hasRecords = adapterFor(session.source).records !== undefined;
    if (staying.every(({ flagged, pinned }) => hasRecords && (flagged || !pinned)))
      choices.push({ session, turnIds: 'all' });
    else {
      for (const turn of staying) skipped.push(skippedTurn(session, turn));
      const turnIds = turns.filter((turn) => !isProtected(turn)).map((turn) => turn.nativeId);
      if (turnIds.length > 0) choices.push({ session, turnIds });
    }
  }
  return { choices, skipped, stores: await new StoreRequests(parts).of(choices, sweptStoreIds) };
}

export function removalDraft({ choices, stores, skipped, turns }: Selection, deleteNow?: boolean): Draft {
  const sessions = choices.map(({ session }) => session);
  const live = sessions.filter((session) => session.state !== 'deleted' && !isOnlyOurs(session));
  const liveSessions = live.map(({ id, source }) => ({ id, source }));
  const lastCopyCount = choices.filter(({ session, turnIds }) => isOnlyOurs(session) && turnIds === 'all').length;
  const only = sessions.length === 1 && !stores.some(({ unreferenced }) => unreferenced) ? sessions[0] : undefined;
  return {
    subject: only && { title: only.title, sessionId: only.id, workspace: only.workspace ?? undefined },
    work: { type: 'removal', stores, turns, deleteNow },
    skipped,
    preview: { cleanup: { liveSessions, lastCopyCount } },
  };
}

export function cleanupPlanner(parts: SelectionParts): Planner<'cleanup'> {
  const { history, indexer } = parts;
  return async ({ sessionIds, unreferenced = sessionIds === undefined, deleteNow }) => {
    const storeIds = indexer.foundStoreIds();
    const sessions = sessionIds
      ? [...new Set(sessionIds)].map((id) => history.sessions.get(id))
      : history.sessions.inStores({ storeIds, deleted: true });
    return removalDraft(await selectCleanup(parts, sessions, unreferenced ? storeIds : []), deleteNow);
  };
}
