import { join } from 'node:path';
import { DAY_MS } from '../../../shared/expiry.ts';
import { codeOf } from '../../domain/system-error.ts';
import { isGitInstalled } from '../../git/run-git.ts';
import type { Listing, MidTurn, SessionEntry, Store } from '../store.ts';
import { lastWriteMs, stampOf } from '../support/file-stamps.ts';
import { gitMissingProblem } from '../support/git-folder.ts';
import { isRecent } from '../support/recent.ts';
import { digestOf, Survey } from '../support/survey.ts';
import { type Manifest, MESSAGES_SUFFIX, manifestFileIn, manifestIn, sessionsFolderOf } from './manifest.ts';

/** A checkpoint, or without `ref` an undo, after which the workspace no longer shows what came before. */
export interface Moment {
  createdAt: number;
  ref?: string;
}

export interface Place {
  folder: string;
  /** What other sessions in the workspace did next after each of this one's checkpoints. */
  foreign: Moment[];
}

export interface Found {
  id: string;
  folder: string;
  manifest: Manifest;
}

export function findSessions(store: Store, survey: Survey): Found[] {
  const sessions = sessionsFolderOf(store);
  return survey.folderNames(sessions).flatMap((id) => {
    const folder = join(sessions, id);
    const manifest = survey.value(manifestIn(folder));
    return manifest ? { id, folder, manifest } : [];
  });
}

/** The conversation and those of its subagents. */
export const logsIn = (folder: string, survey = new Survey()): string[] =>
  survey.entries(folder).flatMap(({ name }) => (name.endsWith(MESSAGES_SUFFIX) ? join(folder, name) : []));

/** For each workspace, the moment that follows each of its moments. */
function successorsOf(found: Found[]): Map<string, Map<number, Moment | undefined>> {
  const byWorkspace = new Map<string, Map<number, Moment>>();
  for (const { cwd, history, origin, startedAtMs, newer } of found.map(({ manifest }) => manifest)) {
    const moments = byWorkspace.get(cwd) ?? new Map<number, Moment>();
    byWorkspace.set(cwd, moments);
    for (const { createdAt, ref } of newer ? [] : history) moments.set(createdAt, { createdAt, ref });
    if (origin?.isUndo) moments.set(startedAtMs, { createdAt: startedAtMs });
  }
  return new Map(
    [...byWorkspace].map(([cwd, moments]) => {
      const line = [...moments.values()].sort((a, b) => a.createdAt - b.createdAt);
      return [cwd, new Map(line.map(({ createdAt }, index) => [createdAt, line[index + 1]]))];
    }),
  );
}

function isAlive(pid: number | undefined): boolean {
  try {
    return pid !== undefined && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** A killed Cline leaves `running` behind, its id may go to another process, and one in a container cannot be seen. */
const isInTurn = ({ status, pid }: Manifest, writtenAtMs: number, nowMs: number): boolean =>
  status === 'running' && (isRecent(writtenAtMs, nowMs) || (nowMs - writtenAtMs < DAY_MS && isAlive(pid)));

/** The process is a hub that outlives the terminal, so this says little of whether anyone is at work. */
export const mayBeOpen = ({ status, pid }: Manifest): boolean =>
  (status === 'running' || status === 'idle') && isAlive(pid);

export async function listSessions(store: Store, nowMs: number): Promise<Listing<Place>> {
  const survey = new Survey();
  const found = findSessions(store, survey);
  const successors = successorsOf(found);
  const sessions = found.map(({ id, folder, manifest }): SessionEntry<Place> => {
    const own = new Set(manifest.history.map(({ createdAt }) => createdAt));
    const following = [...own].flatMap((atMs) => successors.get(manifest.cwd)?.get(atMs) ?? []);
    const place = { folder, foreign: following.filter(({ createdAt }) => !own.has(createdAt)) };
    const files = [manifestFileIn(folder), ...logsIn(folder, survey)];
    const modifiedAtMs = lastWriteMs(files);
    return {
      nativeId: id,
      fingerprint: digestOf([place, stampOf(...files)]),
      state: 'live',
      running: isInTurn(manifest, modifiedAtMs, nowMs) || (mayBeOpen(manifest) && isRecent(modifiedAtMs, nowMs)),
      modifiedAtMs,
      expiry: {},
      place,
    };
  });
  const complete = survey.problems.length === 0;
  const lacksGit = found.some(({ manifest }) => manifest.history.length > 0) && !(await isGitInstalled());
  const newestFirst = sessions.toSorted((a, b) => b.modifiedAtMs - a.modifiedAtMs);
  return {
    found: found.length > 0 || !complete,
    complete,
    sessions,
    problems: [...survey.problems, ...(lacksGit ? [gitMissingProblem(store.root)] : [])],
    watch: [sessionsFolderOf(store), ...newestFirst.map(({ place }) => place.folder)],
  };
}

export function midTurnOf({ place: { folder } }: SessionEntry<Place>, nowMs: number): MidTurn | null {
  const file = manifestFileIn(folder);
  const read = manifestIn(folder);
  const writtenAtMs = lastWriteMs([file, ...logsIn(folder)]);
  // Cline rewrites the file in place, so one that cannot be read may be in the making.
  if (read.state !== 'ok') return read.state === 'failed' && isRecent(writtenAtMs, nowMs) ? { by: 'log', file } : null;
  if (!isInTurn(read.value, writtenAtMs, nowMs)) return null;
  return isAlive(read.value.pid) ? { by: 'marker', file, pid: read.value.pid } : { by: 'log', file };
}
