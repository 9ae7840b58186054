import { join } from 'node:path';
import type { KeepReason } from '../../../shared/reasons.ts';
import type { RemovalPlan, RemovalRequest, RemovalTarget } from '../parts.ts';
import type { Store } from '../store.ts';
import { Survey } from '../support/survey.ts';
import { type Found, inventoryOf } from './inventory.ts';
import { BACKUP_NAME } from './layout.ts';
import { readSession, type SessionTurn } from './session.ts';

/** A launch has no transcript until something is typed. */
const FRESH_MS = 3_600_000;
const NEWER = {
  en: 'Qwen Code wrote it in a format that is newer than this Rewindow knows.',
  zh: 'Qwen Code 写入它时使用的格式较新，此版本的 Rewindow 还不认识。',
};
const LEFTOVERS = { en: 'Launch records of sessions that are gone', zh: '已不存在的会话留下的启动记录' };

const namesIn = (turns: SessionTurn[]): Set<string | null> =>
  new Set(
    turns
      .flatMap(({ snapshot, next }) => [snapshot, next].flatMap((it) => [...(it?.entries.values() ?? [])]))
      .map(({ name }) => name),
  );

/** What may go of one session, or why nothing may. */
function removable(found: Found, turnIds: RemovalTarget['turnIds']): string[] | KeepReason {
  const { transcript, backups, runtime } = found;
  if (found.isRunning) return 'running';
  const survey = new Survey();
  const stored = survey.entries(backups).map(({ name }) => name);
  const { turns = [], problems = [] } = transcript ? readSession(transcript, found) : {};
  const codes = [...survey.problems, ...problems].map(({ code }) => code);
  if (found.novelty || codes.includes('unknown-format') || !stored.every((name) => BACKUP_NAME.test(name)))
    return 'unsupported';
  // A lost row may be a kept turn's snapshot.
  if (turnIds === 'all' ? codes.some((code) => code.startsWith('cannot-')) : codes.length > 0) return 'unreadable';
  if (turnIds === 'all') return [...(found.hasBackups ? [backups] : []), ...(runtime && !transcript ? [runtime] : [])];
  const leaving = new Set(turnIds);
  const [wanted, needed] = [true, false].map((goes) => namesIn(turns.filter(({ id }) => leaving.has(id) === goes)));
  return stored.flatMap((name) => (wanted?.has(name) && !needed?.has(name) ? join(backups, name) : []));
}

export function planRemoval({ root }: Store, { targets, unreferenced, nowMs }: RemovalRequest): RemovalPlan {
  const { sessions, problems } = inventoryOf(root, nowMs);
  const byId = new Map(sessions.map((session) => [session.id, session]));
  const plan: RemovalPlan = { groups: [], kept: [] };
  const trash = (paths: string[]) => paths.map((path) => ({ type: 'trash', path }) as const);
  for (const { entry, turnIds } of targets) {
    const [sessionId, found] = [entry.nativeId, byId.get(entry.nativeId)];
    const isSame = found && (entry.state === 'deleted') === !found.transcript;
    const paths = problems.length > 0 ? 'unreadable' : isSame ? removable(found, turnIds) : 'changed';
    if (!Array.isArray(paths))
      plan.kept.push({ sessionId, reason: paths, ...(paths === 'unsupported' && { note: NEWER }) });
    else if (paths.length > 0) plan.groups.push({ sessionId, steps: trash(paths) });
  }
  const leftovers = sessions.flatMap((it) =>
    it.transcript || it.hasBackups || it.novelty || it.isRunning || nowMs - it.modifiedAtMs < FRESH_MS
      ? []
      : (it.runtime ?? []),
  );
  if (unreferenced && problems.length === 0 && leftovers.length > 0)
    plan.groups.push({ sessionId: null, label: LEFTOVERS, steps: trash(leftovers) });
  return plan;
}
