import type { UnreferencedData } from '../../../shared/api/storage.ts';
import { KeepReason } from '../../../shared/reasons.ts';
import { storeIdOf } from '../../domain/ids.ts';
import type { Store } from '../../stores/store.ts';
import type { RemovalPreviews } from '../operations/removal-preview.ts';
import { selectCleanup } from './cleanup.ts';
import type { SelectionParts } from './selection.ts';

/** What the default cleanup would do to one store. */
export interface Reclaim {
  freedBytes: number;
  /** Each deleted session, by id. Data that several share counts for the last of them. */
  sessions: Map<string, { freedBytes: number; keptBecause: Set<KeepReason> }>;
  unreferenced: UnreferencedData[];
}

export async function previewReclaim(
  parts: SelectionParts & { previews: RemovalPreviews },
  store: Store,
): Promise<Reclaim> {
  const [storeIds, { source }] = [[storeIdOf(store)], store];
  const rows = parts.history.sessions.inStores({ storeIds, deleted: true });
  const selection = await selectCleanup(parts, rows, storeIds);
  const { steps, skipped, freedBytes } = await parts.previews.of(selection);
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
