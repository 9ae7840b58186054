import type { Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { DAY_MS } from '../../../../shared/expiry.ts';
import type { Listing, SessionEntry, Store } from '../../store.ts';
import { statFile } from '../../support/disk.ts';
import { isRecent } from '../../support/recent.ts';
import { CHECKS_BACKUPS_SINCE, isOlder, type Place, titleFilesOf } from '../layout.ts';
import { expiryOf, retentionOf } from '../upkeep/expiry.ts';
import { whyDeleted } from './deleted.ts';
import { lastWriterOf } from './log-ending.ts';
import { isBelieved, MARKS_SINCE, type Markers, openMarkers, readMarkers } from './markers.ts';
import { isOwnSession } from './ownership.ts';
import { type TypedLines, typedLinesBySession } from './prompt-history.ts';
import { logInMidTurn, logsOf } from './running.ts';
import { type FolderSurvey, type Found, type Surveys, surveysOf } from './survey.ts';

/** What holds for every session of one listing. */
interface Pass {
  survey: FolderSurvey;
  complete: boolean;
  markers: Markers;
  typedLines: Map<string, TypedLines>;
  keptDays: number;
  nowMs: number;
}

const stampOf = (stat: Stats | undefined) => (stat ? `${stat.size}-${stat.mtimeMs}-${stat.ino}` : '');

const lastOf = (stats: (Stats | undefined)[]) => Math.max(0, ...stats.map((stat) => stat?.mtimeMs ?? 0));

function isRunning(pass: Pass, nativeId: string, place: Place, version: string | undefined, writtenAtMs: number) {
  const { survey, markers, typedLines, nowMs } = pass;
  const open = openMarkers(markers, nativeId, writtenAtMs, nowMs);
  if (open.some(isBelieved)) return true;
  const mayBeOpen = open.length > 0 || !markers.isComplete || isOlder(version, MARKS_SINCE);
  const times = [writtenAtMs, typedLines.get(nativeId)?.lastAtMs, ...open.map((marker) => marker.writtenAtMs)];
  if (mayBeOpen && times.some((atMs) => isRecent(atMs, nowMs))) return true;
  // Teammates leave no marker, and a subagent can work on long after the transcript's last row.
  return nowMs - writtenAtMs < DAY_MS && logInMidTurn(logsOf(survey.root, nativeId, place), nowMs) !== undefined;
}

function entryOf(pass: Pass, nativeId: string, found: Found): SessionEntry<Place> {
  const { survey } = pass;
  const { transcripts, backups, sideFolders } = found;
  const [transcript] = transcripts;
  const place: Place = { transcript: transcript?.path, sideFolders };
  if (transcript?.isForeign) place.isForeign = true;
  if (backups) place.hasBackups = true;
  if (transcripts.length > 1 || transcript?.isSetAside || !pass.complete) place.hasOtherTranscript = true;

  // Every backup comes with a row. The folder's own time also moves when a cleanup takes files out of it.
  const written = transcript
    ? transcripts.map(({ stat }) => stat)
    : [backups, ...sideFolders.map((path) => survey.stat(path))];
  const version = transcript && lastWriterOf(join(survey.root, transcript.path), transcript.stat)?.version;
  const running = isRunning(pass, nativeId, place, version, lastOf(written));
  const subagentLogs = running ? logsOf(survey.root, nativeId, place).slice(1) : [];
  written.push(...subagentLogs.map(statFile).map((stat) => (stat.state === 'ok' ? stat.value : undefined)));
  const typedCount = pass.typedLines.get(nativeId)?.ranges.length ?? 0;
  const titleFiles = titleFilesOf(place).map((path) => survey.stat(path));
  const isDeleted = !transcript && !running;
  const marks = [typedCount, sideFolders.length, Number(running), Number(place.hasOtherTranscript ?? false)];
  return {
    nativeId,
    fingerprint: [
      ...[...written, ...titleFiles].map(stampOf),
      backups?.mtimeMs,
      backups?.ctimeMs,
      dirname(transcript?.path ?? ''),
      ...marks,
    ].join(),
    state: isDeleted ? 'deleted' : 'live',
    deletedBecause: isDeleted ? whyDeleted(survey.root, nativeId, place, typedCount > 0) : undefined,
    running,
    ...(backups &&
      transcript &&
      (version === undefined || isOlder(version, CHECKS_BACKUPS_SINCE)) && { indispensable: true }),
    modifiedAtMs: Math.round(lastOf(written)),
    expiry: expiryOf(found, version, pass.keptDays),
    place,
  };
}

export function markersOf({ own, neighbours }: Surveys): Markers {
  return readMarkers(
    own.root,
    neighbours.map(({ root }) => root),
  );
}

export function listSessions(store: Store, nowMs: number, surveys = surveysOf(store)): Listing<Place> {
  const { own, neighbours } = surveys;
  const watch = [join(store.root, 'projects')];
  if (!own.hasData) return { found: false, complete: true, sessions: [], problems: [], watch };
  // A transcript that keeps data here in use may lie in a neighbour.
  const unseen = neighbours.flatMap(({ survey }) => survey.problems);
  const complete = own.problems.length + unseen.length === 0;
  const retention = retentionOf(store, surveys);
  const typedLines = typedLinesBySession(store.root);
  const pass: Pass = {
    survey: own,
    complete,
    markers: markersOf(surveys),
    typedLines,
    keptDays: retention.days,
    nowMs,
  };
  const sessions = [...own.sessions]
    .filter(
      ([, found]) => found.transcripts.length > 0 || (complete && (found.backups || found.sideFolders.length > 0)),
    )
    .filter(([nativeId]) => isOwnSession(surveys, nativeId))
    .map(([nativeId, found]) => entryOf(pass, nativeId, found));
  const projects = [...own.projectTimes].sort((a, b) => b[1] - a[1]).map(([folder]) => folder);
  const problems = [...own.problems, ...unseen, ...retention.problems];
  return { found: true, complete, sessions, problems, watch: [...watch, ...projects] };
}
