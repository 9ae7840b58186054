import { dirname, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { MidTurn, SessionEntry, Store } from '../store.ts';
import { statFile } from '../support/disk.ts';
import { lastWriteMs } from '../support/file-stamps.ts';
import { isRecent } from '../support/recent.ts';
import { lockHolders } from './liveness.ts';
import { readLog, type SessionLog } from './session-log.ts';
import { LOCK_NAME, type LogPlace } from './sessions.ts';

const askedLogs = new LRUCache<string, SessionLog>({ max: 16 });

function heldLock(log: string): MidTurn | undefined {
  const file = join(dirname(log), LOCK_NAME);
  const stat = statFile(file);
  const pid = stat.state === 'ok' ? lockHolders().get(stat.value.ino) : undefined;
  // A holder in another container has no id here.
  return pid === undefined ? undefined : { by: 'marker', file, ...(pid > 0 && { pid }) };
}

/** A crash leaves a turn open too, so the session must also be held open or freshly written. */
export async function midTurnOf(
  _store: Store,
  { place }: SessionEntry<LogPlace>,
  nowMs: number,
): Promise<MidTurn | null> {
  const file = place.log;
  if (file === null) return null;
  const lock = heldLock(file);
  if (!lock && !isRecent(lastWriteMs([file, ...place.subagentLogs]), nowMs)) return null;
  const log = await readLog(file, { previous: askedLogs.get(file) });
  askedLogs.set(file, log);
  return log.conversation.turns.at(-1)?.ending === null ? (lock ?? { by: 'log', file }) : null;
}
