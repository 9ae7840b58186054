import { dirname, join } from 'node:path';
import {
  type LogPlace,
  listSessions,
  nothingFound,
  pluginListing,
  sessionEntry,
  unrecordedForks,
} from '../dsh/sessions.ts';
import { recordedByDock } from '../dsh-dock/listing.ts';
import { readRecords } from '../dsh-rewind/records.ts';
import { recordedBySnapshots } from '../dsh-snapshots/listing.ts';
import type { Listing, Store } from '../store.ts';
import { listFolder } from '../support/disk.ts';

const WATCHED_PROJECTS = 8;

/** Every session that no plugin lists. A subagent is part of its parent's turn. */
export async function listLogs(store: Store, nowMs: number): Promise<Listing<LogPlace>> {
  const folder = join(store.root, 'sessions');
  const projects = listFolder(folder);
  if (projects.state === 'missing' || (projects.state === 'ok' && projects.value.length === 0))
    return nothingFound(folder);
  const sessions = await listSessions(store.root);
  const [dock, snapshots, { bySession }] = [recordedByDock(store), recordedBySnapshots(store), readRecords(store)];
  const recorded = new Set([...sessions.byId.keys()].filter((id) => bySession.has(id) || dock(id) || snapshots(id)));
  const all = [...sessions.byId.values()].sort((a, b) => b.modifiedAtMs - a.modifiedAtMs);
  const elsewhere = new Set([
    ...recorded,
    ...unrecordedForks(sessions, recorded),
    ...all.flatMap((it) => it.subagents),
  ]);
  const entries = [...sessions.byId].flatMap(([id, { log }]) =>
    log === null || elsewhere.has(id)
      ? []
      : sessionEntry(sessions, id, { stamps: null, modifiedAtMs: 0, expiry: {}, place: {} }, nowMs),
  );
  // A session's folder comes just before its log.
  const awaited = all.flatMap((session) => (session.log === null ? session.folder : [])).slice(0, WATCHED_PROJECTS);
  const recent = [...new Set(all.map((session) => dirname(session.folder)))].slice(0, WATCHED_PROJECTS);
  const watch = [folder, ...recent, ...awaited];
  // Where the plugins have every session, they also report the problems, and this source stays out of sight.
  if (entries.length === 0 && (recorded.size > 0 || sessions.gaps.length === 0))
    return { ...nothingFound(folder), watch };
  return pluginListing(sessions, entries, { gaps: entries.length > 0 ? [] : sessions.gaps, problems: [], watch });
}
