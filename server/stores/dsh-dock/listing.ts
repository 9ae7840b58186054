import { basename } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Problem } from '../../../shared/model.ts';
import { stampRecords } from '../dsh/record-stamps.ts';
import {
  type LogPlace,
  listSessions,
  nothingFound,
  pluginListing,
  sessionEntry,
  unrecordedForks,
} from '../dsh/sessions.ts';
import { entriesOf } from '../dsh/store-files.ts';
import type { Listing, Store } from '../store.ts';
import { listFolder } from '../support/disk.ts';
import { stampOf } from '../support/file-stamps.ts';
import { expiryRule } from './config.ts';
import { interruptedRestore, journalProblem } from './journal.ts';
import { dockPaths, isTemporaryName, recordFolder } from './layout.ts';
import { problemsOf, readRecordFolder, recordFolders, sessionIdOf } from './records.ts';

// A folder is named for its session's id, so the answer never changes.
const idsByKey = new LRUCache<string, string>({ max: 50_000 });

function identify(folder: string, problems: Problem[]): string | undefined {
  const known = idsByKey.get(basename(folder));
  if (known !== undefined) return known;
  const contents = readRecordFolder(folder);
  const id = sessionIdOf(contents);
  if (id === undefined) problems.push(...problemsOf(contents));
  else idsByKey.set(basename(folder), id);
  return id;
}

/** Whether `listDock` has records of a session, without a look at each of them. */
export function recordedByDock({ root }: Store): (sessionId: string) => boolean {
  const folders = new Set(recordFolders(root, []));
  return (id) => {
    const folder = folders.size > 0 ? recordFolder(root, id) : '';
    const hasFiles = folders.has(folder) && entriesOf(folder, []).some(({ name }) => !isTemporaryName(name));
    return hasFiles && identify(folder, []) === id;
  };
}

export async function listDock({ root }: Store, nowMs: number): Promise<Listing<LogPlace>> {
  const paths = dockPaths(root);
  if (listFolder(paths.store).state === 'missing') return nothingFound(paths.records);
  const sessions = await listSessions(root);
  const gaps: Problem[] = [];
  const problems: Problem[] = [];
  const found = new Map<string, { digest: string; modifiedAtMs: number }>();
  for (const records of stampRecords(recordFolders(root, gaps), (name) => !isTemporaryName(name), gaps)) {
    const id = records.files.length > 0 ? identify(records.folder, problems) : undefined;
    if (id !== undefined) found.set(id, records);
  }
  for (const id of unrecordedForks(sessions, found)) found.set(id, { digest: '', modifiedAtMs: 0 });
  const interrupted = interruptedRestore(root);
  if (interrupted) problems.push(journalProblem(interrupted));
  const expiry = expiryRule(root);
  const keys = stampOf(paths.keys);
  const entries = Array.from(found, ([id, { digest, modifiedAtMs }]) =>
    sessionEntry(sessions, id, { stamps: [digest, keys], modifiedAtMs, expiry, place: {} }, nowMs),
  );
  return pluginListing(sessions, entries, {
    gaps,
    problems,
    watch: [paths.records, paths.store],
    foldersOf: ({ nativeId }) => (found.get(nativeId)?.digest ? [recordFolder(root, nativeId)] : []),
  });
}
