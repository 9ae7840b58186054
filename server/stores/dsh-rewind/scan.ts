import type { Mark, Problem } from '../../../shared/model.ts';
import type { InferredReason } from '../../../shared/reasons.ts';
import { relativeInside, resolveRecorded } from '../../domain/recorded-path.ts';
import { type Authors, authorsOf, commandsName, unclaimedOf } from '../dsh/logged-sides.ts';
import type { SessionLog } from '../dsh/session-log.ts';
import {
  describeSession,
  type RecordedTurn,
  readTranscript,
  scanTurns,
  type Transcript,
  type TranscriptTurn,
} from '../dsh/transcript.ts';
import { type Period, periodOf, touchedFiles } from '../dsh/working-folder.ts';
import type { Scan, SessionEntry, Store } from '../store.ts';
import { copyFolder } from './copies.ts';
import { DEFAULT_KEPT, type RewindPlace } from './listing.ts';
import { isLoss, type SnapshotRef } from './provider.ts';
import { type RewindRecord, readRecords, recordsOf } from './records.ts';
import { latestSettings, settingsNote } from './settings-note.ts';
import { Snapshots } from './snapshots.ts';
import { type Span, spanOf } from './spans.ts';

export interface LocatedSnapshot {
  ref: SnapshotRef;
  doubt?: InferredReason;
  /** Files that the log shows it to have missed: written before it, or after it, within the turn. */
  missed: string[];
  /** It stands in for the turn's start, and was taken after the turn began to act. */
  isMidTurn?: boolean;
}

export interface RewindLocator extends Authors {
  before?: LocatedSnapshot;
  after?: LocatedSnapshot;
  /** Files changed after the last snapshot. The workspace stands in for those last written within `period`. */
  unfinished?: { paths: string[]; period: Period };
  /** Snapshots that would show some of its changes are gone. */
  isPartial?: boolean;
  /** No command can have taken a file out of git's index and left it on disk. */
  leftIndexAlone: boolean;
  /** When its own records, and those that it reads, were taken. */
  needsMs: number[];
}

export interface RewindCursor {
  logs: SessionLog[];
  /** Its copy folders, which a cleanup must still know of once it has removed their records. */
  copies: { folder: string; atMs: number }[];
}

type RewindScan = Scan<RewindCursor, RewindLocator>;

interface Reading {
  store: Store;
  snapshots: Snapshots;
  transcript: Transcript;
  running: boolean;
  problems: Map<string, Problem>;
}

/** Checkpoints made by hand, and the plugin's settings: at first, and whenever they change. */
function marksOf(records: RewindRecord[], number: number): Mark[] {
  return records.flatMap(({ turn, kind, note, config, time: atMs }, index) => {
    if (Math.max(turn, 1) !== number) return [];
    const marks: Mark[] = kind === 'manual' || kind === 'guard' ? [{ kind, text: note ?? '', atMs }] : [];
    if (config && JSON.stringify(config) !== JSON.stringify(records[index - 1]?.config)) {
      const lines = Object.entries(config).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
      marks.push({ kind: 'settings', text: lines.join('\n'), atMs });
    }
    return marks;
  });
}

async function locateStart(
  { snapshots, transcript }: Reading,
  records: RewindRecord[],
  { before, own: [first] }: Span,
  logged: TranscriptTurn | undefined,
): Promise<LocatedSnapshot | undefined> {
  if (before) {
    const { record, doubt } = before;
    const between = [...transcript.turns.values()].filter(
      ({ number }) => number > record.turn && number < (logged?.number ?? 0),
    );
    // Had those writes been captured, there would be a later record.
    const missed = first ? [] : between.flatMap(({ writes }) => writes.map(({ path }) => path));
    return {
      ref: snapshots.refOf(record),
      doubt,
      missed: missed.filter((path) => logged?.writes.some((write) => write.path === path)),
    };
  }
  if (!first) return undefined;
  const doubt = 'may-include-earlier-edits';
  // With no git identity, the capture of a clean tree fails, and that tree was the commit that was checked out.
  const mayBePruned = records.length >= (first.config?.maxSnapshots ?? DEFAULT_KEPT);
  const actedBefore = [...transcript.turns.values()].some(
    (turn) => turn.acting && !turn.inherited && turn.number < first.turn,
  );
  const head = mayBePruned || actedBefore ? undefined : await snapshots.headOf(first);
  if (head) return { ref: head, doubt, missed: [] };
  const missed = logged?.writes.flatMap(({ step, path }) => (step < first.step ? path : [])) ?? [];
  return { ref: snapshots.refOf(first), doubt, missed, isMidTurn: true };
}

function locateEnd({ snapshots }: Reading, { after }: Span, logged?: TranscriptTurn): LocatedSnapshot | undefined {
  if (!after) return undefined;
  const { record, doubt } = after;
  const isMissed = (step: number) =>
    !doubt &&
    (record.turn !== logged?.number || step > record.step || (step === record.step && record.kind !== 'manual'));
  const missed = logged?.writes.flatMap(({ step, path }) => (isMissed(step) ? path : [])) ?? [];
  return { ref: snapshots.refOf(record), doubt, missed };
}

async function locateUnfinished({ store, snapshots }: Reading, record: RewindRecord, logged?: TranscriptTurn) {
  const { cwd, time } = record;
  const snapshot = await snapshots.open(snapshots.refOf(record));
  const period = { ...periodOf(time, logged), ...(record.turn === logged?.number && { fromMs: time }) };
  const all = await snapshot.differences(null);
  const files = new Set(isLoss(all) ? [] : all.flatMap((path) => relativeInside(cwd, path) || []));
  const looks = !isLoss(all) && (!logged || logged.opaque);
  const touched = looks ? touchedFiles(store, { cwd, files, skips: snapshot.skips }, period, logged) : [];
  return { paths: touched.map((path) => resolveRecorded(cwd, path)), period };
}

/** Where only the earlier snapshot is left, the commands are the one clue to what the shell changed. */
async function namedFiles(
  { snapshots }: Reading,
  before?: LocatedSnapshot,
  logged?: TranscriptTurn,
): Promise<string[]> {
  if (!before || !logged?.commands.length) return [];
  const all = await (await snapshots.open(before.ref)).differences(null);
  return isLoss(all) ? [] : all.filter((path) => commandsName(logged, path));
}

/** The differences that only a snapshot from beyond the turn, or the workspace, shows. */
async function seenOutside(
  { snapshots }: Reading,
  { own, before: start, after: end }: Span,
  before: LocatedSnapshot | undefined,
  compared: string[],
  inWorkspace: string[],
): Promise<string[]> {
  const staysInside = !start?.doubt && end?.doubt !== 'may-include-later-edits';
  if (staysInside) return inWorkspace.filter((path) => !compared.includes(path));
  const [first, last] = [own[0], own.at(-1)];
  const from = start?.doubt ? first && snapshots.refOf(first) : before?.ref;
  const proven = from && last ? await (await snapshots.open(snapshots.refOf(last))).differences(from) : [];
  const inside = new Set(isLoss(proven) ? [] : proven);
  return [...compared, ...inWorkspace].filter((path) => !inside.has(path));
}

async function describeTurn(
  reading: Reading,
  records: RewindRecord[],
  number: number,
  logged: TranscriptTurn | undefined,
): Promise<RecordedTurn<RewindLocator>> {
  const span = spanOf(records, number, reading.transcript.turns);
  const authors = authorsOf(logged);
  const before = await locateStart(reading, records, span, logged);
  const after = locateEnd(reading, span, logged);
  const isCompared = before && after && (span.own.length > 0 || after.doubt);
  const changed = isCompared ? await (await reading.snapshots.open(after.ref)).differences(before.ref) : [];
  if (isLoss(changed) && changed.problem) reading.problems.set(changed.problem.file, changed.problem);
  const isUnderWay = reading.running && logged?.ending === null;
  const unfinished =
    span.after && span.isOpenEnded && !isUnderWay
      ? await locateUnfinished(reading, span.after.record, logged)
      : undefined;
  const paths = [
    isLoss(changed) ? await namedFiles(reading, before, logged) : changed,
    unfinished?.paths ?? [],
    authors.written,
    authors.delegated,
  ];
  const isLost = isLoss(changed) && (changed.reason === 'expired' || changed.reason === 'backup-missing');
  const isPruned = !logged?.inherited && !span.before && (isLoss(changed) || changed.length === 0);
  const outside = await seenOutside(reading, span, before, isLoss(changed) ? [] : changed, unfinished?.paths ?? []);
  const startsLate = !span.before && (!before || before.isMidTurn);
  const times = records.flatMap(({ turn, time }) => (turn === number ? time : []));
  return {
    paths: [...new Set(paths.flat())],
    marks: marksOf(records, number),
    ...(!logged && { startedAtMs: times[0], endedAtMs: span.own.at(-1)?.time ?? times[0] }),
    ...((isLost || isPruned) && { cleaned: true }),
    locator: {
      ...authors,
      before,
      after,
      unfinished,
      unclaimed: unclaimedOf(outside, after?.ref.cwd ?? '', logged),
      ...((isLoss(changed) || startsLate) && logged?.acting !== null && { isPartial: true }),
      leftIndexAlone: logged?.commands.every(({ text }) => !/\bgit\b/.test(text)) ?? false,
      needsMs: [...times, ...[span.before, span.after].flatMap((bound) => bound?.record.time ?? [])],
    },
  };
}

export async function scanRewind(
  store: Store,
  entry: SessionEntry<RewindPlace>,
  previous?: RewindScan,
): Promise<RewindScan> {
  const transcript = await readTranscript(entry.place, previous?.cursor.logs);
  const all = readRecords(store);
  const own = recordsOf(all, entry.nativeId);
  const ancestors = entry.place.ancestors.map((id) => recordsOf(all, id));
  const inherited = (number: number) => ancestors.find((records) => records.some(({ turn }) => turn <= number)) ?? [];
  const settings = latestSettings(all);
  const snapshots = new Snapshots(store);
  const reading: Reading = { store, snapshots, transcript, running: entry.running, problems: new Map() };
  try {
    const numbers = own.map(({ turn }) => Math.max(turn, 1));
    const turns = await scanTurns(entry.nativeId, transcript, numbers, async (number, logged) => {
      const records = logged?.inherited ? inherited(number) : own;
      const taken = records.filter(({ turn }) => Math.max(turn, 1) === number);
      const note = settingsNote(taken, settings, records === own && entry.state !== 'deleted');
      return { ...(await describeTurn(reading, records, number, logged)), ...(note && { note }) };
    });
    const copies = own
      .filter(({ provider }) => provider === 'copy')
      .map((record) => ({ folder: copyFolder(store, record), atMs: record.time }));
    return {
      session: describeSession(store, entry, transcript, turns, own.at(-1)?.cwd),
      turns,
      problems: [...reading.problems.values(), ...transcript.problems],
      cursor: { logs: transcript.logs, copies },
    };
  } finally {
    await snapshots.close();
  }
}
