import type { Dirent, Stats } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Problem } from '../../../shared/model.ts';
import type { ExpiryRule, Listing, SessionEntry, Store } from '../store.ts';
import { readBefore } from '../support/byte-range.ts';
import { listFolder, statFile } from '../support/disk.ts';
import { whyDeleted } from './deleted.ts';
import {
  isOlder,
  KEPT_CHECKPOINTS,
  type Place,
  PRUNES_SINCE,
  SESSION_ID,
  SESSION_ID_LENGTH,
  titleFilesOf,
} from './layout.ts';
import { typedLinesBySession } from './prompt-history.ts';
import { isRecent, MARKS_SINCE, readMarkers } from './running.ts';
import { retentionOf } from './settings.ts';
import { subagentLogsIn } from './subagents.ts';

const DAY_MS = 86_400_000;
const ENDING_BYTES = 4096;
/** What follows the id in a transcript's name. The longer forms are copies that Claude Code has set aside. */
const TRANSCRIPT_SUFFIX = /^(?:\.jsonl|\.orphaned-.*\.jsonl|\.jsonl\.superseded-.*)$/;

interface Found {
  transcripts: { path: string; stat: Stats; isSetAside: boolean }[];
  backups?: Stats;
  sideFolders: string[];
}

/** Walks the store's folders once, and notes whatever keeps the picture from being complete. */
class Survey {
  readonly sessions = new Map<string, Found>();
  readonly problems: Problem[] = [];
  readonly projectTimes = new Map<string, number>();
  readonly #root: string;

  constructor(root: string) {
    this.#root = root;
  }

  list(folder: string): Dirent[] | undefined {
    const listed = listFolder(join(this.#root, folder));
    if (listed.state === 'failed') this.problems.push(listed.problem);
    return listed.state === 'missing' ? undefined : listed.state === 'ok' ? listed.value : [];
  }

  stat(path: string): Stats | undefined {
    const stat = statFile(this.#root + sep + path);
    if (stat.state === 'failed') this.problems.push(stat.problem);
    return stat.state === 'ok' ? stat.value : undefined;
  }

  of(sessionId: string): Found {
    const found = this.sessions.get(sessionId) ?? { transcripts: [], sideFolders: [] };
    this.sessions.set(sessionId, found);
    return found;
  }

  addProject(folder: string): void {
    let newestMs = 0;
    for (const entry of this.list(folder) ?? []) {
      const [sessionId, suffix] = [entry.name.slice(0, SESSION_ID_LENGTH), entry.name.slice(SESSION_ID_LENGTH)];
      if (!SESSION_ID.test(sessionId)) continue;
      const path = `${folder}/${entry.name}`;
      if (suffix === '' && entry.isDirectory()) this.of(sessionId).sideFolders.push(path);
      if (!TRANSCRIPT_SUFFIX.test(suffix)) continue;
      const stat = this.stat(path);
      if (stat) this.of(sessionId).transcripts.push({ path, stat, isSetAside: suffix !== '.jsonl' });
      else if (entry.isSymbolicLink()) {
        const detail = 'It is a link to a place that is not there.';
        this.problems.push({ code: 'cannot-read', file: join(this.#root, path), detail });
      }
      newestMs = Math.max(newestMs, stat?.mtimeMs ?? 0);
    }
    this.projectTimes.set(join(this.#root, folder), newestMs);
  }
}

const sessionFolders = (entries: Dirent[] = []) =>
  entries.filter((entry) => SESSION_ID.test(entry.name) && !entry.isFile()).map(({ name }) => name);

const stampOf = (stat: Stats | undefined) => (stat ? `${stat.size}-${stat.mtimeMs}-${stat.ino}` : '');

const versions = new LRUCache<string, { stamp: string; version: string | undefined }>({ max: 50_000 });

/** The version that wrote the end of a transcript. */
function lastVersionOf(file: string, stat: Stats): string | undefined {
  const known = versions.get(file);
  if (known?.stamp === stampOf(stat) || !stat.isFile()) return known?.version;
  try {
    const ending = readBefore(file, stat.size, ENDING_BYTES).toString('latin1');
    const version = [...ending.matchAll(/"version":\s*"(\d+\.\d+\.\d+)"/g)].at(-1)?.[1] ?? known?.version;
    versions.set(file, { stamp: stampOf(stat), version });
    return version;
  } catch {
    return undefined;
  }
}

/** Claude Code drops the transcript and the backup folder each by its own time, so the older one decides. */
function expiryOf(
  { transcripts: [transcript], backups }: Found,
  version: string | undefined,
  days: number,
): ExpiryRule {
  const writtenAtMs = Math.min(transcript?.stat.mtimeMs ?? Infinity, backups?.mtimeMs ?? Infinity);
  if (writtenAtMs === Infinity) return {};
  const atMs = Math.round(writtenAtMs + days * DAY_MS);
  const prunes = transcript && !isOlder(version, PRUNES_SINCE);
  return prunes ? { atMs, keepsLast: KEPT_CHECKPOINTS } : { atMs };
}

function surveyStore(root: string): Survey | undefined {
  const survey = new Survey(root);
  // Backups first: a session that starts in between then shows as a transcript without backups, not the reverse.
  const backups = survey.list('file-history');
  for (const sessionId of sessionFolders(backups))
    survey.of(sessionId).backups = survey.stat(`file-history/${sessionId}`);
  for (const folder of ['session-env', 'tasks']) {
    for (const sessionId of sessionFolders(survey.list(folder))) {
      survey.of(sessionId).sideFolders.push(`${folder}/${sessionId}`);
    }
  }
  const projects = survey.list('projects');
  if (!projects && !backups) return undefined;
  if (!projects) {
    survey.problems.push({ code: 'cannot-list', file: join(root, 'projects'), detail: 'The folder is missing.' });
  }
  for (const entry of projects ?? []) {
    if (entry.isDirectory() || entry.isSymbolicLink()) survey.addProject(`projects/${entry.name}`);
  }
  return survey;
}

export function listSessions({ root }: Store, nowMs: number): Listing<Place> {
  const survey = surveyStore(root);
  if (!survey) return { found: false, complete: true, sessions: [], problems: [], watch: [join(root, 'projects')] };
  const complete = survey.problems.length === 0;
  const markers = readMarkers(root);
  const typedLines = typedLinesBySession(root);
  const retention = retentionOf(root);
  const sessions: SessionEntry<Place>[] = [];

  for (const [nativeId, found] of survey.sessions) {
    const { transcripts, backups, sideFolders } = found;
    transcripts.sort((a, b) => Number(a.isSetAside) - Number(b.isSetAside) || b.stat.size - a.stat.size);
    const [transcript] = transcripts;
    if (!transcript && (!complete || (!backups && sideFolders.length === 0))) continue;
    const place: Place = { transcript: transcript?.path, sideFolders };
    if (backups) place.hasBackups = true;
    if (transcripts.length > 1 || transcript?.isSetAside || !complete) place.hasOtherTranscript = true;

    // Every backup comes with a row. The folder's own time also moves when a cleanup takes files out of it.
    const written = transcript
      ? transcripts.map(({ stat }) => stat)
      : [backups, ...sideFolders.map((path) => survey.stat(path))];
    const typed = typedLines.get(nativeId);
    const version = transcript && lastVersionOf(root + sep + transcript.path, transcript.stat);
    const isUnmarked = !markers.isComplete || isOlder(version, MARKS_SINCE);
    const writeTimes = [typed?.lastAtMs, ...written.map((stat) => stat?.mtimeMs)];
    const running = markers.bySession.has(nativeId) || (isUnmarked && writeTimes.some((atMs) => isRecent(atMs, nowMs)));
    if (running && transcript) {
      const project = dirname(transcript.path);
      written.push(...subagentLogsIn(join(root, project), nativeId).map((log) => survey.stat(`${project}/${log}`)));
    }
    const typedCount = typed?.ranges.length ?? 0;
    const titleFiles = titleFilesOf(place).map((path) => survey.stat(path));
    const isDeleted = !transcript && !running;
    const deletedBecause = isDeleted ? whyDeleted(root, nativeId, place, typedCount > 0) : undefined;
    const marks = [typedCount, sideFolders.length, Number(running), Number(place.hasOtherTranscript ?? false)];
    sessions.push({
      nativeId,
      fingerprint: [
        ...[...written, ...titleFiles].map(stampOf),
        backups?.mtimeMs,
        backups?.ctimeMs,
        dirname(transcript?.path ?? ''),
        ...marks,
      ].join(),
      state: isDeleted ? 'deleted' : 'live',
      deletedBecause,
      running,
      modifiedAtMs: Math.round(Math.max(0, ...written.map((stat) => stat?.mtimeMs ?? 0))),
      expiry: expiryOf(found, version, retention.days),
      place,
    });
  }

  const projects = [...survey.projectTimes].sort((a, b) => b[1] - a[1]).map(([folder]) => folder);
  const problems = retention.problem ? [...survey.problems, retention.problem] : survey.problems;
  return { found: true, complete, sessions, problems, watch: [join(root, 'projects'), ...projects] };
}
