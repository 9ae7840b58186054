import { and, eq, inArray, isNotNull } from 'drizzle-orm';
import type { Skipped } from '../../../shared/api/plans.ts';
import { checkpoints, type SessionRow, sessions } from '../../db/index-schema.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { Core } from '../core.ts';
import type { Draft, Planner, StoreRemoval } from '../operations/draft.ts';
import {
  type Choice,
  holdOf,
  isProtected,
  protectedSessionIds,
  Removals,
  skippedSession,
  skippedTurn,
  turnsBySession,
} from './selection.ts';

export interface Selection {
  choices: Choice[];
  stores: StoreRemoval[];
  skipped: Skipped[];
}

export function foundStoreIds({ indexer }: Core): string[] {
  return [...indexer.health].filter(([, health]) => health.found).map(([storeId]) => storeId);
}

export function deletedSessions({ index }: Core, storeIds: string[]): SessionRow[] {
  const { visible, state, entry, storeId, createdAtMs, id } = sessions;
  return index
    .select()
    .from(sessions)
    .where(and(eq(visible, true), eq(state, 'deleted'), isNotNull(entry), inArray(storeId, storeIds)))
    .orderBy(createdAtMs, id)
    .all();
}

/** All that may go of these sessions, and why the rest stays. */
export async function selectCleanup(core: Core, rows: SessionRow[], sweptStoreIds: string[]): Promise<Selection> {
  const choices: Choice[] = [];
  const skipped: Skipped[] = [];
  const guarded = rows.length > 0 ? protectedSessionIds(core) : new Set();
  for (const row of rows) {
    // Where only pins remain of a session, its store has nothing to give up and nothing to hold back.
    const hold = row.entry === null ? undefined : holdOf(core, row, 'sessionCleanup');
    if (hold) {
      skipped.push(skippedSession(row, hold, 'sessionCleanup'));
      continue;
    }
    const turns = (guarded.has(row.id) && turnsBySession(core, eq(checkpoints.sessionId, row.id)).get(row.id)) || [];
    const staying = turns.filter(isProtected);
    const hasRecords = adapterFor(row.source).records !== undefined;
    if (staying.every((turn) => hasRecords && turn.sparedByStore)) choices.push({ row, turnIds: 'all' });
    else {
      for (const turn of staying) skipped.push(skippedTurn(row, turn));
      const turnIds = turns.filter((turn) => !isProtected(turn)).map((turn) => turn.nativeId);
      if (turnIds.length > 0) choices.push({ row, turnIds });
    }
  }
  return { choices, skipped, stores: await new Removals(core).of(choices, sweptStoreIds) };
}

export function removalDraft({ choices, stores, skipped }: Selection, deleteNow?: boolean): Draft {
  const rows = choices.map(({ row }) => row);
  const liveSessions = rows.filter(({ state }) => state !== 'deleted').map(({ id, source }) => ({ id, source }));
  const only = rows.length === 1 && !stores.some(({ unreferenced }) => unreferenced) ? rows[0] : undefined;
  return {
    subject: only && { title: only.title, sessionId: only.id, workspace: only.workspace ?? undefined },
    work: { type: 'removal', stores, deleteNow },
    skipped,
    preview: { cleanup: { liveSessions } },
  };
}

export function cleanupPlanner(core: Core): Planner<'cleanup'> {
  return async ({ sessionIds, unreferenced = sessionIds === undefined, deleteNow }) => {
    const storeIds = foundStoreIds(core);
    const rows = sessionIds
      ? [...new Set(sessionIds)].map((id) => core.sessions.row(id))
      : deletedSessions(core, storeIds);
    return removalDraft(await selectCleanup(core, rows, unreferenced ? storeIds : []), deleteNow);
  };
}
