import type { UnreferencedData } from '../../../shared/api/storage.ts';
import { KeepReason } from '../../../shared/reasons.ts';
import type { Core } from '../core.ts';
import type { Operations } from '../operations/operations.ts';
import { deletedSessions, selectCleanup } from './cleanup.ts';

/** What the default cleanup would do to one store. */
export interface Reclaim {
  freedBytes: number;
  /** Each deleted session, by id. Data that several share counts for the last of them. */
  sessions: Map<string, { freedBytes: number; keptBecause: Set<KeepReason> }>;
  unreferenced: UnreferencedData[];
}

/** Asks what a cleanup asks, so that the figure shown is the figure freed. */
export async function previewReclaim(
  core: Core,
  operations: Operations,
  { storeId, source }: { storeId: string; source: string },
): Promise<Reclaim> {
  const rows = deletedSessions(core, [storeId]);
  const selection = await selectCleanup(core, rows, [storeId]);
  const { steps, skipped, freedBytes } = await operations.previewRemoval(selection.stores);
  const sessions: Reclaim['sessions'] = new Map(rows.map(({ id }) => [id, { freedBytes: 0, keptBecause: new Set() }]));
  const unreferenced = new Map<string | undefined, UnreferencedData>();
  for (const { type, sessionId, note, sizeBytes = 0 } of steps) {
    if (type === 'copy') continue;
    const part = sessions.get(sessionId ?? '') ?? unreferenced.get(note?.en);
    if (part) part.freedBytes += sizeBytes;
    else unreferenced.set(note?.en, { source, label: note, freedBytes: sizeBytes });
  }
  for (const { sessionId = '', reason } of [...selection.skipped, ...skipped]) {
    const kept = KeepReason.safeParse(reason).data;
    if (kept) sessions.get(sessionId)?.keptBecause.add(kept);
  }
  return { freedBytes, sessions, unreferenced: [...unreferenced.values()] };
}
