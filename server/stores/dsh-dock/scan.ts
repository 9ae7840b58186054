import type { Problem } from '../../../shared/model.ts';
import type { SessionLog } from '../dsh/session-log.ts';
import type { LogPlace } from '../dsh/sessions.ts';
import { isSha1 } from '../dsh/store-files.ts';
import {
  describeSession,
  type RecordedTurn,
  readTranscript,
  scanTurns,
  type TranscriptTurn,
} from '../dsh/transcript.ts';
import { type Period, periodOf } from '../dsh/working-folder.ts';
import type { Scan, SessionEntry, Store } from '../store.ts';
import { stampOf } from '../support/file-stamps.ts';
import { dockPaths, recordFolder } from './layout.ts';
import { type DockRecord, hashesOf, problemsOf, readRecordFolder } from './records.ts';

/** Null for a turn that has no record. The reader reads the record itself afresh. */
export type DockLocator = {
  /** Changes with the record and the keys, and with the log while the record is open. */
  stamp: string;
  /** Files that a shell command may have changed before the plugin copied them. */
  afterShell: string[];
  /** When the turn ran, for a record that is still open. */
  period?: Period;
} | null;

export async function scanDock(
  store: Store,
  entry: SessionEntry<LogPlace>,
  previous?: Scan<SessionLog[], DockLocator>,
): Promise<Scan<SessionLog[], DockLocator>> {
  const transcript = await readTranscript(entry.place, previous?.cursor);
  const folder = readRecordFolder(recordFolder(store.root, entry.nativeId));
  const byTurn = new Map(folder.records.map((stored) => [stored.record.turn, stored]));
  const problems: Problem[] = [...problemsOf(folder), ...transcript.problems];
  const keys = stampOf(dockPaths(store.root).keys);
  const lastHashes = new Map<string, string | null>();

  const turns = await scanTurns<DockLocator>(entry.nativeId, transcript, byTurn.keys(), (number, logged) => {
    const stored = byTurn.get(number);
    if (!stored) return { locator: null, ...(logged?.writes.length && { unrecorded: true }) };
    const { file, record } = stored;
    if (!hashesOf(record).every(isSha1)) {
      problems.push({ code: 'unsafe-name', file, detail: 'A hash in the record is not 40 hex digits.' });
    }
    const stamp = [stampOf(file), keys, record.status === 'open' ? entry.fingerprint : ''].join();
    const afterShell = copiedAfterShell(record, logged, lastHashes);
    for (const { path, afterSha } of record.files) lastHashes.set(path, afterSha ?? null);
    const period = record.status === 'open' ? periodOf(record.time, logged) : undefined;
    return { ...describeRecord(record), locator: { stamp, afterShell, period } };
  });

  const isSession = turns.length > 0 || problems.length > 0;
  const workspace = folder.records.at(-1)?.record.cwd;
  const session = isSession ? describeSession(store, entry, transcript, turns, workspace) : null;
  return { session, turns, problems, cursor: transcript.logs };
}

function describeRecord(record: DockRecord): Omit<RecordedTurn<DockLocator>, 'locator'> {
  const undone = record.status === 'undone';
  return {
    prompt: record.prompt ?? '',
    startedAtMs: record.time,
    endedAtMs: record.sealedAt ?? record.time,
    paths: [...new Set(record.files.map(({ path }) => path))],
    ...(record.status !== 'sealed' && { status: record.status }),
    ...(undone && { undoneFrom: record.undoneFrom === 'kept' ? 'kept' : 'active' }),
    ...(undone && record.revertBatch && { revertBatch: record.revertBatch }),
    ...(record.pinned && { pinned: true }),
    ...(record.contentRemoved && { cleaned: true }),
  };
}

/** The plugin copies a file at its first write by a file tool. A copy that is what an earlier turn left is not in doubt. */
function copiedAfterShell(
  record: DockRecord,
  logged: TranscriptTurn | undefined,
  lastHashes: Map<string, string | null>,
): string[] {
  const firstWrites = new Map(logged?.writes.toReversed().map((write) => [write.path, write]));
  return record.files
    .filter(({ path, origin }) => origin !== 'external' && firstWrites.get(path)?.afterOpaque)
    .filter(({ path, beforeSha }) => lastHashes.get(path) !== (beforeSha ?? null))
    .map(({ path }) => path);
}
