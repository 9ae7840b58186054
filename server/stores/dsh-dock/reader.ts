import type { InferredReason } from '../../../shared/reasons.ts';
import { relativeInside, resolveRecorded } from '../../domain/recorded-path.ts';
import { turnNumberOf } from '../dsh/home.ts';
import { liveSide, unknown } from '../dsh/sides.ts';
import { sha1 } from '../dsh/store-files.ts';
import { workspaceDoubt } from '../dsh/working-folder.ts';
import { CommandPaths } from '../evidence/command-paths.ts';
import type { RecordedChange, RecordedSide, SessionEntry, SessionReader, Store } from '../store.ts';
import { inferredSide } from '../support/tree-sides.ts';
import { loadZstd } from '../support/zstd.ts';
import { readBlob } from './blobs.ts';
import { blobFile, recordFile, recordFolder } from './layout.ts';
import { type DockEntry, type DockRecord, readRecord, readRecordFolder } from './records.ts';
import type { DockLocator } from './scan.ts';

/** From 0.2.0 the plugin scans the workspace around each turn. Before that it missed whatever a command did. */
const isFromScan = ({ commit, files }: DockRecord): boolean =>
  Boolean(commit) || files.some(({ origin, renamedFrom }) => origin !== undefined || renamedFrom !== undefined);

export async function openDock(store: Store, { nativeId }: SessionEntry): Promise<SessionReader<DockLocator>> {
  await loadZstd();
  let records: DockRecord[] | undefined;
  return {
    async *changes(turn, wants) {
      if (!turn.locator) return;
      const read = readRecord(recordFile(store.root, nativeId, turnNumberOf(turn.nativeId)));
      const entries = new Map(read.state === 'ok' ? read.value.files.map((entry) => [entry.path, entry]) : []);
      const lost = read.state === 'failed' ? unknown('damaged', read.problem) : unknown('backup-missing');
      for (const path of turn.paths.filter(wants)) {
        const entry = entries.get(path);
        if (read.state === 'ok' && entry) yield changeOf(store, read.value, entry, turn.locator);
        else if (read.state !== 'ok') yield { path, before: lost, after: lost };
      }
    },
    async gaps({ commands, paths }) {
      if (commands.length === 0) return [];
      records ??= readRecordFolder(recordFolder(store.root, nativeId)).records.map(({ record }) => record);
      const workspace = records.at(-1)?.cwd;
      if (!workspace || records.some(isFromScan)) return [];
      return new CommandPaths(
        workspace,
        commands.map((command) => ({ command })),
      ).gapsBeside(paths);
    },
    close: async () => {},
  };
}

function changeOf(
  store: Store,
  record: DockRecord,
  entry: DockEntry,
  { afterShell, period }: NonNullable<DockLocator>,
): RecordedChange {
  const { path } = entry;
  const onDisk = (): ReturnType<typeof liveSide> =>
    relativeInside(record.cwd, path) ? liveSide(store, record.cwd, path) : { side: unknown('not-recorded') };

  function content(hash: string, mode: number | null | undefined, wasStored: boolean): RecordedSide {
    const withMode = typeof mode === 'number' ? { mode: mode & 0o777 } : {};
    const blob = readBlob(store.root, hash);
    if (blob?.state === 'present') return { ...blob, ...withMode };
    const current = onDisk().side;
    if (current.state === 'present' && !current.link && sha1(current.bytes) === hash) {
      return { state: 'present', bytes: current.bytes, ...withMode };
    }
    if (blob) return blob;
    if (record.contentRemoved || entry.contentRemoved) return unknown('pruned');
    if (!wasStored) return unknown('changed-since');
    const detail = `The blob that holds a version of ${path} is gone.`;
    return unknown('backup-missing', { code: 'missing-content', file: blobFile(store.root, hash), detail });
  }

  const noHash = unknown(entry.oversized ? 'too-large' : 'not-recorded');
  let before: RecordedSide = { state: 'absent' };
  if (entry.existedBefore) before = entry.beforeSha ? content(entry.beforeSha, entry.beforeMode, true) : noHash;

  let after = noHash;
  if (entry.afterSha) after = content(entry.afterSha, entry.afterMode, entry.afterStored === true);
  else if (entry.existedAfter === false && !entry.oversized) after = { state: 'absent' };
  else if (record.status === 'open') {
    const { side, stat } = onDisk();
    after = inferredSide(side, period ? workspaceDoubt(stat, period) : 'may-include-later-edits');
  }

  return {
    path,
    before: inferredSide(
      before,
      afterShell.includes(path) ? 'shell-ran-before' : scanDoubt(record, entry, before, after),
    ),
    // The plugin seals a crashed turn against the disk of a later day.
    after: inferredSide(after, record.recovered ? 'may-include-later-edits' : undefined),
    ...(entry.origin === 'external' && { changedBy: record.recovered ? 'unknown' : 'shell' }),
    ...(entry.renamedFrom && { renamedFrom: resolveRecorded(record.cwd, entry.renamedFrom) }),
  };
}

/** What the plugin's workspace scan can get wrong about the earlier side. */
function scanDoubt(
  record: DockRecord,
  entry: DockEntry,
  before: RecordedSide,
  after: RecordedSide,
): InferredReason | undefined {
  // 0.2.0 scans, and writes `renamedFrom`, but does not yet say which entries the scan found.
  const mayBeScanned = entry.origin ? entry.origin === 'external' : typeof entry.renamedFrom === 'string';
  if (!mayBeScanned || typeof entry.beforeMode === 'number') return undefined;
  if (before.state === 'absent') return 'may-have-existed';
  if (before.state !== 'present' || !record.commit) return undefined;
  const isLfsPointer = Buffer.from(before.bytes.subarray(0, 24)).toString() === 'version https://git-lfs.';
  const lostReturns = after.state === 'present' && after.bytes.includes(13) && !before.bytes.includes(13);
  return isLfsPointer || lostReturns ? 'git-filters' : undefined;
}
