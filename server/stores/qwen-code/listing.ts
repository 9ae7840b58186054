import { dirname, join } from 'node:path';
import { DAY_MS } from '../../../shared/expiry.ts';
import type { Listing, SessionEntry, Store } from '../store.ts';
import { lastWriteMs, stampOf } from '../support/file-stamps.ts';
import { digestOf } from '../support/survey.ts';
import { inventoryOf, novelProblem } from './inventory.ts';
import { KEPT_SNAPSHOTS, type Place } from './layout.ts';
import { keptDaysOf } from './settings.ts';

export function listSessions({ root }: Store, nowMs: number): Listing<Place> {
  const { sessions: all, folders, problems } = inventoryOf(root, nowMs);
  const complete = problems.length === 0;
  // Every launch leaves a runtime file, whether or not anything is typed.
  const listed = all.filter((it) => it.transcript ?? (complete && it.hasBackups && !it.novelty));
  const keptMs = listed.length > 0 ? keptDaysOf(root) * DAY_MS : 0;
  const sessions = listed.map((session): SessionEntry<Place> => {
    const { id, transcript, subagentLogs, backups, hasBackups, modifiedAtMs } = session;
    const place = { transcript, subagentLogs, backups };
    return {
      nativeId: id,
      fingerprint: digestOf([place, stampOf(transcript ?? backups, backups, ...subagentLogs)]),
      state: transcript ? (session.isArchived ? 'archived' : 'live') : 'deleted',
      ...(!transcript && { deletedBecause: 'log-gone' }),
      running: session.isRunning,
      modifiedAtMs,
      // Only backups expire. The conversation stays.
      expiry: hasBackups ? { atMs: Math.round(lastWriteMs([backups]) + keptMs), keepsLast: KEPT_SNAPSHOTS } : {},
      place,
    };
  });
  const busiest = listed.toSorted((a, b) => b.modifiedAtMs - a.modifiedAtMs).flatMap((it) => it.transcript ?? []);
  return {
    found: all.length > 0 || !complete,
    complete,
    sessions,
    problems: [...problems, ...all.flatMap(({ novelty }) => (novelty ? novelProblem(novelty) : []))],
    watch: [...new Set([...busiest.map((file) => dirname(file)), join(root, 'projects'), ...folders])],
  };
}
