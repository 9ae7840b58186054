import { readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { badInput, RewindowError } from '../../../shared/errors.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { relativeInside } from '../../domain/recorded-path.ts';
import { entryAt, nearestExisting, realPathOf } from '../../files/obstacle.ts';
import { entriesOf, isAsEntry, required } from '../../git/checkout.ts';
import type { TreeEntry } from '../../git/objects.ts';
import { findWorkTree, openRepository } from '../../git/repository.ts';
import { runGit } from '../../git/run-git.ts';
import { storeAt } from '../../protection/layout.ts';
import { readSnapshot } from '../../protection/timeline.ts';
import { ProjectGit } from '../../stores/evidence/project-git.ts';
import { sideOnDisk } from '../../stores/support/sides.ts';
import { projectFiles } from '../workspace-traces.ts';

export interface SnapshotPlace {
  dir: string;
  workspaceId: string;
  name: string;
}

export interface SurveyedFile {
  path: string;
  /** From the project's top, with `/`. */
  name: string;
  isUntouched: boolean;
  committed?: TreeEntry;
  /** Null where the snapshot shows that it was absent. Left out where there is none, or it did not look. */
  snapshotted?: TreeEntry | null;
}

export interface Survey {
  /** The top of the workspace's repository, or the workspace. */
  top: string;
  /** Checked out at that time. For a repository that is younger, its first commit. */
  commit?: { id: string; gitDir: string; isLater: boolean };
  snapshotGitDir?: string;
  committedCount: number;
  /** Those that may not have been as the commit has them. */
  files: SurveyedFile[];
}

async function entriesIn(gitDir: string, tree: string): Promise<Map<string, TreeEntry>> {
  const repository = required(await openRepository(gitDir));
  const entries = await entriesOf(repository, tree).finally(() => repository.close());
  return new Map([...entries].filter(([, { kind }]) => kind !== 'submodule'));
}

/** A workspace of which the repository above it tracks nothing, such as one below a home in git, stands alone. */
async function repositoryOf(workspace: string, atMs: number) {
  const found = await findWorkTree(workspace);
  if (found.state !== 'ok') return undefined;
  const { gitDir, prefix } = found.value;
  const git = new ProjectGit({ pathMap: [] }, workspace);
  const { before, after } = await git.headsAround(atMs).finally(() => git.close());
  const id = (before ?? after)?.id;
  const entries = id ? await entriesIn(gitDir, id) : new Map<string, TreeEntry>();
  if (!id || (prefix && ![...entries.keys()].some((name) => name.startsWith(prefix)))) return undefined;
  const top = resolve(workspace, prefix.replace(/[^/]+/g, '..'));
  return { top, entries, commit: { id, gitDir, isLater: !before } };
}

async function snapshotAt({ dir, workspaceId, name }: SnapshotPlace, localFolder: (folder: string) => string) {
  const store = storeAt(dir, workspaceId);
  const snapshot = readSnapshot(store, name);
  const entries = snapshot && (await entriesIn(store.gitDir, snapshot.tree).catch(() => undefined));
  return snapshot && entries && { ...snapshot, entries, gitDir: store.gitDir, folder: localFolder(snapshot.folder) };
}

/** What the disk, git and a snapshot know of a project at one moment. `named` are files that turns have changed. */
export async function survey(workspace: string, atMs: number, named: string[], place?: SnapshotPlace): Promise<Survey> {
  const isThere = entryAt(workspace) !== undefined;
  const { top = workspace, commit, entries } = (isThere && (await repositoryOf(workspace, atMs))) || {};
  // A project that has moved was recorded under its old name.
  const snapshot =
    place && (await snapshotAt(place, (folder) => (relativeInside(folder, workspace) ? folder : workspace)));
  const forced = new Set(named);
  const paths = new Set([
    ...named,
    ...(isThere ? await projectFiles(top) : []),
    ...[...(entries?.keys() ?? [])].map((name) => join(top, name)),
    ...[...(snapshot?.entries.keys() ?? [])].map((name) => join(snapshot?.folder ?? top, name)),
  ]);
  if (paths.size > LIMITS.snapshotFiles)
    throw new RewindowError('too_large', `${top} has more than ${LIMITS.snapshotFiles} files.`);

  const files = [...paths].flatMap((path): SurveyedFile | [] => {
    const name = relativeInside(top, path);
    if (!name) return [];
    const [committed, { side, stat }] = [entries?.get(name), sideOnDisk(path)];
    const isUntouched = isThere && ((stat ?? entryAt(nearestExisting(dirname(path))))?.mtimeMs ?? 0) <= atMs + 1;
    const inSnapshot = snapshot && relativeInside(snapshot.folder, path);
    const entry = inSnapshot ? snapshot.entries.get(inSnapshot) : undefined;
    // Git may track a file that its own rules, and so the snapshots, ignore.
    const isPassedOver =
      inSnapshot && (Object.hasOwn(snapshot.skipped, inSnapshot) || (committed && stat && isUntouched));
    const snapshotted = entry ?? (inSnapshot && !isPassedOver ? null : undefined);
    const isCommitted =
      snapshotted === undefined
        ? isAsEntry(side, committed) && (isUntouched || !commit?.isLater)
        : snapshotted?.id === committed?.id && snapshotted?.mode === committed?.mode;
    if (isCommitted && !forced.has(path)) return [];
    const mode = inSnapshot && Object.hasOwn(snapshot.modes, inSnapshot) ? snapshot.modes[inSnapshot] : undefined;
    return { path, name, isUntouched, committed, snapshotted: entry && mode ? { ...entry, mode } : snapshotted };
  });
  return { top, commit, snapshotGitDir: snapshot?.gitDir, committedCount: entries?.size ?? 0, files };
}

/** The folder with its links resolved, as an agent will name it. Throws unless it is new or empty. */
export function freeFolder(folder: string): string {
  const real = realPathOf(folder);
  const entry = entryAt(nearestExisting(real));
  if (!entry?.isDirectory() || (entryAt(real) && readdirSync(real).length > 0)) throw badInput('folder-taken', folder);
  return real;
}

/** A branch's name from a folder's, that the repository does not have yet. */
export async function freeBranch(gitDir: string, folderName: string): Promise<string> {
  const listed = await runGit({ gitDir }, ['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads']);
  const names = listed.state === 'ok' ? listed.stdout.toString().split('\n') : [];
  const taken = new Set(names.map((name) => name.split('/')[0]?.toLowerCase()));
  const stem = folderName.replace(/[^\p{L}\p{N}_]+/gu, '-').replace(/^-|-$/g, '') || 'attempt';
  let name = stem;
  for (let count = 2; taken.has(name.toLowerCase()) || name === 'HEAD'; count++) name = `${stem}-${count}`;
  return name;
}
