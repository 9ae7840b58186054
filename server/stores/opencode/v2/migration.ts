import { fieldsOf, parseJson } from '../../support/json-fields.ts';
import type { Conversations, ListedSession } from '../records.ts';
import type { Tables } from '../tables.ts';

// OpenCode 2 copies the old tables once and then leaves them alone. Version 1 goes on using only those.

type Source = Omit<Conversations, 'close'>;

/** When the copying began. Zero until it is complete: before that, a row that has no copy is just not copied yet. */
function migratedAtMs(tables: Tables): number {
  const query = "select value, time_created as atMs from kv where key = 'migration.v1-v2'";
  const [marker] = tables.names.has('kv') ? tables.all<{ value: string; atMs: number }>(query) : [];
  return marker && fieldsOf(parseJson(marker.value)).phase === 'completed' ? marker.atMs : 0;
}

/** One copy of each session. */
export function mergeSessions(tables: Tables, old: ListedSession[], current: ListedSession[]): ListedSession[] {
  const sinceMs = migratedAtMs(tables);
  const byId = new Map(current.map((session) => [session.record.id, session]));
  const merged = (original: ListedSession, copy: ListedSession | undefined): ListedSession => {
    const isUsedByV1 = original.modifiedAtMs > sinceMs;
    if (!copy) return isUsedByV1 ? original : { ...original, isLeftover: true };
    if (isUsedByV1 && copy.modifiedAtMs < sinceMs) return original;
    const modifiedAtMs = Math.max(copy.modifiedAtMs, original.modifiedAtMs);
    return { ...copy, stamp: `${copy.stamp} ${original.stamp} ${sinceMs}`, modifiedAtMs };
  };
  for (const original of old) byId.set(original.record.id, merged(original, byId.get(original.record.id)));
  return [...byId.values()];
}

/**
 * The new tables say which messages exist, and a copied one is read from the old ones. Its turn is then just as it
 * was, with the stored diffs, the folder and the prompts that the copy drops.
 */
export function acrossMigration(tables: Tables, old: Source, current: Source): Source {
  const sinceMs = migratedAtMs(tables);
  const sourceOf = (id: string) => (tables.all('select 1 from message where id = ?', id).length > 0 ? old : current);
  return {
    ...current,
    heads(sessionId) {
      const [originals, rows] = [old.heads(sessionId), current.heads(sessionId)];
      const [originalIds, rowIds] = [originals, rows].map((heads) => new Set(heads.map(({ id }) => id)));
      // An undo erases only from the end.
      const lastCopied = originals.findLastIndex(({ id }) => rowIds?.has(id));
      const own = rows.filter(({ id }) => !originalIds?.has(id));
      const byV1 = originals.slice(lastCopied + 1).filter(({ createdAtMs }) => sinceMs > 0 && createdAtMs > sinceMs);
      const later = byV1.length > 0 ? [...own, ...byV1].sort((a, b) => a.createdAtMs - b.createdAtMs) : own;
      return [...originals.slice(0, lastCopied + 1), ...later];
    },
    message: (sessionId, id) => sourceOf(id).message(sessionId, id),
    parts: (id) => sourceOf(id).parts(id),
    isBusy(sessionId, lastId) {
      return current.isBusy?.(sessionId, lastId) || (lastId && sourceOf(lastId) === old ? undefined : false);
    },
  };
}
