import type { Mark, Problem } from '../../../shared/model.ts';
import { resolveRecorded } from '../../domain/recorded-path.ts';
import { type Authors, authorsOf, unclaimedOf } from '../dsh/logged-sides.ts';
import type { SessionLog } from '../dsh/session-log.ts';
import { isPlainPath, isSha1 } from '../dsh/store-files.ts';
import {
  describeSession,
  type RecordedTurn,
  readTranscript,
  scanTurns,
  type TranscriptTurn,
} from '../dsh/transcript.ts';
import { type Period, periodOf, touchedFiles } from '../dsh/working-folder.ts';
import type { Scan, SessionEntry, Store } from '../store.ts';
import { stampOf } from '../support/file-stamps.ts';
import { Shelf } from './chain.ts';
import type { SnapshotsPlace } from './listing.ts';
import { byTurn, endsTurn, hashesOf, opensTurn, type SnapshotFolder, type StoredSnapshot } from './records.ts';

export interface SnapshotsLocator extends Authors {
  /** Record files. Without `after`, the workspace stands in for files last written within `period`. */
  before?: string;
  after?: string;
  period?: Period;
  /** The plugin rewrites records in place. */
  stamp?: string;
}

type SnapshotsScan = Scan<SessionLog[], SnapshotsLocator>;

const MARK_KINDS = new Map<string, Mark['kind']>([
  ['manual', 'manual'],
  ['pre-rollback', 'guard'],
]);

/** The first snapshot of the same workspace once the turn was over. */
function closingSnapshot(opening: StoredSnapshot, candidates: StoredSnapshot[], logged?: TranscriptTurn) {
  const { cwd, at, sessionId } = opening.record;
  return candidates.find(({ record }) => {
    if (record.cwd !== cwd || record.at <= at) return false;
    const provesEnd = record.sessionId === sessionId && record.phase !== 'manual';
    return provesEnd || !logged || record.at >= logged.endedAtMs;
  });
}

function problemsOf(shelf: Shelf, { snapshots, unreadable }: SnapshotFolder): Problem[] {
  const broken = new Map<string, Problem>();
  const unsafe: Problem[] = [];
  for (const snapshot of snapshots) {
    const { file, record } = snapshot;
    const problem = shelf.chain(snapshot).broken;
    if (problem) broken.set(problem.file, problem);
    if (hashesOf(record).every(isSha1) && [...record.changes.keys()].every((path) => isPlainPath(path, record.cwd)))
      continue;
    const detail = 'The record has a hash that is not 40 hex digits, or a path that leads out of the workspace.';
    unsafe.push({ code: 'unsafe-name', file, detail });
  }
  return [...unreadable, ...broken.values(), ...unsafe];
}

export async function scanSnapshots(
  store: Store,
  entry: SessionEntry<SnapshotsPlace>,
  previous?: SnapshotsScan,
): Promise<SnapshotsScan> {
  const { place } = entry;
  const transcript = await readTranscript(place, previous?.cursor);
  const shelf = new Shelf();
  const own = shelf.folder(place.folder);
  const ownTurns = byTurn(own.snapshots);
  const ancestors = place.ancestors.map((folder) => shelf.folder(folder).snapshots);
  const inheritedTurns = ancestors.map(byTurn);
  const candidates = [
    ...own.snapshots,
    ...ancestors.flat(),
    ...place.neighbours.flatMap((file) => shelf.stored(file) ?? []),
  ];
  candidates.sort((a, b) => a.record.at - b.record.at);
  const firstTurn = Math.min(...ownTurns.keys());

  function describe(number: number, logged?: TranscriptTurn): RecordedTurn<SnapshotsLocator> {
    const holder = logged?.inherited ? inheritedTurns.find((turns) => turns.has(number)) : ownTurns;
    const records = holder?.get(number) ?? [];
    const authors = authorsOf(logged);
    const loggedPaths = [...authors.written, ...authors.delegated];
    const marks = records.flatMap(({ record }): Mark | [] => {
      const kind = MARK_KINDS.get(record.phase);
      return kind ? { kind, text: record.label ?? '', atMs: record.at } : [];
    });
    const opening = records.find(opensTurn);
    if (!opening) {
      const cleaned = number < firstTurn && !logged?.inherited;
      const atMs = logged ? undefined : records[0]?.record.at;
      const paths = [...new Set(loggedPaths)];
      return { paths, marks, startedAtMs: atMs, endedAtMs: atMs, cleaned, locator: authors };
    }

    const { cwd, at, label, phase } = opening.record;
    const closing = closingSnapshot(opening, candidates, logged);
    const period = periodOf(at, logged);
    const before = shelf.chain(opening);
    // What else differs after a turn that used only file tools was changed by hand, or by another session.
    const mayHaveChangedAny = !logged || logged.opaque;
    const isUnderWay = entry.running && logged?.ending === null;
    let changed: string[] = [];
    if (mayHaveChangedAny && closing) changed = before.differences(shelf.chain(closing));
    else if (mayHaveChangedAny && !isUnderWay && !before.broken) {
      const last = { cwd, files: new Set(before.files().keys()), skips: (path: string) => before.skips(path) };
      changed = touchedFiles(store, last, period, logged);
    }
    const paths = changed.filter((path) => isPlainPath(path, cwd)).map((path) => resolveRecorded(cwd, path));
    return {
      prompt: phase === 'start' ? (label ?? '') : '',
      ...(!logged && { startedAtMs: at, endedAtMs: at }),
      paths: [...new Set([...paths, ...loggedPaths])],
      marks,
      locator: {
        ...authors,
        unclaimed: closing && endsTurn(closing.record, opening.record) ? [] : unclaimedOf(paths, cwd, logged),
        before: opening.file,
        ...(closing ? { after: closing.file } : { period }),
        stamp: [stampOf(opening.file), closing && stampOf(closing.file), before.broken?.file].join(),
      },
    };
  }

  const turns = await scanTurns(entry.nativeId, transcript, ownTurns.keys(), describe);
  const session = describeSession(store, entry, transcript, turns, own.snapshots.at(-1)?.record.cwd);
  return { session, turns, problems: [...problemsOf(shelf, own), ...transcript.problems], cursor: transcript.logs };
}
