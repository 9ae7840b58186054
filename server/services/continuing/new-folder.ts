import { basename, join } from 'node:path';
import type { NewFolder } from '../../../shared/api/continuing.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { relativeInside } from '../../domain/recorded-path.ts';
import type { Turn } from '../../domain/turn.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { Projects } from '../history/projects.ts';
import type { Edit } from '../operations/draft.ts';

export interface FolderDraft {
  /** The workspace's place in it. */
  cwd: string;
  work: Edit;
  preview: NewFolder;
}

/** A folder with the whole project as it was on one side of a turn. */
export async function draftFolder(
  { projects, pool }: { projects: Projects; pool: WorkerPool },
  { turn, side, workspace }: { turn: Turn; side: 'before' | 'after'; workspace: string },
  chosen: string,
): Promise<FolderDraft> {
  const tasks = pool.tasks('project');
  const path = await tasks.freeFolder(chosen);
  const { top, commit, differing, sources, ...counted } = await projects.at(workspace, turn, side);
  if (differing.size > LIMITS.uncommittedFiles) {
    const message = `More than ${LIMITS.uncommittedFiles} of the project's files are not in git. Commit or ignore them first.`;
    throw new RewindowError('too_large', message);
  }
  const files = [...differing].flatMap(([name, to]) =>
    to.state === 'present' ? { path: join(path, name), within: path, from: null, to } : [],
  );
  const worktree = commit && {
    ...{ folder: top, path, commit: commit.id, except: [...differing.keys()] },
    name: await tasks.freeBranch(commit.gitDir, basename(path)),
  };
  const cwd = join(path, relativeInside(top, workspace) ?? '');
  const recheck = async (): Promise<void> => {
    await tasks.freeFolder(path).catch(() => {
      throw new RewindowError('plan_stale', `${path} has been taken since the preview. Choose another folder.`);
    });
  };
  return {
    cwd,
    work: { type: 'edit', files, sources, worktree, folders: [cwd], recheck },
    preview: { path, branch: worktree?.name ?? null, ...counted },
  };
}
