import { join } from 'node:path';
import type { Problem } from '../../../shared/model.ts';
import { isGitInstalled } from '../../git/run-git.ts';
import type { Listing, SessionEntry, Store } from '../store.ts';
import { gitMissingProblem } from '../support/git-folder.ts';
import { isRecent } from '../support/recent.ts';
import { digestOf } from '../support/survey.ts';
import { listProjects, type Project, type ProjectSession } from './projects.ts';
import { retentionOf, settingsProblemsOf } from './settings.ts';
import { countUpTo, readSnapshots, type Snapshot } from './shadow.ts';

export interface Place {
  workspace: string | null;
  /** Null where there are no snapshots, or git cannot read them. */
  gitDir: string | null;
  chats: string[];
  subagentChats: string[];
  /** For a deleted session: the folders whose `logs.json` has its prompts. */
  tmpFolders?: string[];
}

const latest = (times: number[]): number => times.reduce((a, b) => Math.max(a, b), 0);

export function lastActivityMs({ chats, subagentChats, typed }: ProjectSession): number {
  if (chats.length === 0) return latest(typed.map(({ atMs }) => atMs));
  return latest([...chats, ...subagentChats].map(({ modifiedAtMs }) => modifiedAtMs));
}

/** When each chat goes, if Gemini CLI is then started in this workspace. */
function expiriesOf(store: Store, { workspace, sessions }: Project): Map<string, number | undefined> {
  const { maxAgeMs, maxCount = Number.POSITIVE_INFINITY } = retentionOf(store, workspace);
  const newestFirst = sessions
    .filter(({ chats }) => chats.length > 0)
    .map(({ id, chats }) => ({ id, atMs: latest(chats.map(({ lastUpdatedMs }) => lastUpdatedMs)) }))
    .sort((a, b) => b.atMs - a.atMs);
  // The chat of that launch takes one of the places.
  return new Map(
    newestFirst.map(({ id, atMs }, rank) => [id, rank >= maxCount - 1 ? atMs : maxAgeMs && atMs + maxAgeMs]),
  );
}

/** When a session ended. Of a deleted one, only the next line typed in the workspace says. */
function endsOf({ sessions }: Project): (session: ProjectSession) => number {
  const typedTimes = sessions.flatMap(({ typed }) => typed.map(({ atMs }) => atMs)).sort((a, b) => a - b);
  return (session) => {
    const lastMs = lastActivityMs(session);
    return session.chats.length > 0 ? lastMs : (typedTimes.find((atMs) => atMs > lastMs) ?? Number.MAX_VALUE);
  };
}

/**
 * Typed lines stay for good, so a deleted session counts only while there are snapshots from its time.
 * `snapshots` is undefined where git cannot read them.
 */
export function sessionsWithData(project: Project, snapshots: Snapshot[] | undefined): ProjectSession[] {
  const endOf = endsOf(project);
  const hasSnapshots = (session: ProjectSession) =>
    snapshots ? countUpTo(snapshots, endOf(session)) > 0 : project.histories.length > 0;
  return project.sessions.filter((session) => session.chats.length > 0 || hasSnapshots(session));
}

function entriesOf(store: Store, project: Project, gitDir: string | null, read: Snapshot[] | undefined, nowMs: number) {
  const { workspace, names } = project;
  const snapshots = read ?? [];
  const expiries = expiriesOf(store, project);
  const endOf = endsOf(project);
  return sessionsWithData(project, read).map((session): SessionEntry<Place> => {
    const { id, chats, subagentChats, typed } = session;
    const isDeleted = chats.length === 0;
    const modifiedAtMs = lastActivityMs(session);
    const place: Place = {
      workspace,
      gitDir,
      chats: chats.map(({ file }) => file),
      subagentChats: subagentChats.map(({ file }) => file),
      ...(isDeleted && { tmpFolders: names.map((name) => join(store.root, 'tmp', name)) }),
    };
    const endMs = endOf(session);
    // Snapshots past the first after a session say nothing about it.
    const count = Math.min(countUpTo(snapshots, endMs) + 1, snapshots.length);
    const stamps = isDeleted ? [typed.length, endMs] : [...chats, ...subagentChats].map(({ stamp }) => stamp);
    const atMs = expiries.get(id);
    return {
      nativeId: id,
      fingerprint: digestOf([place, stamps, count, snapshots[count - 1]]),
      state: isDeleted ? 'deleted' : 'live',
      ...(isDeleted && { deletedBecause: 'log-gone' }),
      running: !isDeleted && isRecent(modifiedAtMs, nowMs),
      modifiedAtMs,
      expiry: atMs ? { atMs } : {},
      place,
    };
  });
}

export async function listSessions(store: Store, nowMs: number): Promise<Listing<Place>> {
  const { projects, problems } = listProjects(store.root);
  const complete = problems.length === 0;
  const found = projects.length > 0 || !complete;
  const warnings: Problem[] = [];
  const lacksGit = projects.some(({ histories }) => histories.length > 0) && !(await isGitInstalled());
  if (lacksGit) warnings.push(gitMissingProblem(join(store.root, 'history')));
  if (found)
    warnings.push(
      ...settingsProblemsOf(
        store,
        projects.map(({ workspace }) => workspace),
      ),
    );

  const entries: SessionEntry<Place>[] = [];
  for (const project of projects) {
    const history = lacksGit ? undefined : project.histories.at(-1);
    const gitDir = history ? join(history, '.git') : null;
    const read = gitDir ? await readSnapshots(gitDir) : undefined;
    if (gitDir && read && read.state !== 'ok')
      warnings.push({ code: 'cannot-read', file: gitDir, detail: read.detail });
    const own =
      read?.state === 'ok'
        ? entriesOf(store, project, gitDir, read.value, nowMs)
        : entriesOf(store, project, null, undefined, nowMs);
    entries.push(...own.filter(({ state }) => complete || state !== 'deleted'));
  }
  // Where a project was copied, one id is in two: a chat wins over none, and then the newer one.
  entries.sort((a, b) => Number(a.state === 'live') - Number(b.state === 'live') || a.modifiedAtMs - b.modifiedAtMs);
  const sessions = [...new Map(entries.map((entry) => [entry.nativeId, entry])).values()];
  const tmp = join(store.root, 'tmp');
  const chatFolders = entries
    .toReversed()
    .flatMap(({ place }) => place.chats.slice(-1).map((file) => join(file, '..')));
  const awaitedChatFolders = projects.flatMap(({ names }) => names.slice(-1).map((name) => join(tmp, name, 'chats')));
  return {
    found,
    complete,
    sessions,
    problems: [...problems, ...warnings],
    watch: [...new Set([...chatFolders, tmp, ...awaitedChatFolders])],
  };
}
