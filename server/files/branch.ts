import { RewindowError } from '../../shared/errors.ts';
import { type GitRun, runGit } from '../git/run-git.ts';
import { writeGit } from '../git/write-git.ts';

export interface Branch {
  /** Any folder of the repository's work tree. */
  folder: string;
  name: string;
  commit: string;
}

export function outputOf(run: GitRun): string {
  if (run.state !== 'ok') throw new RewindowError('git_failed', run.detail);
  return run.stdout.toString();
}

/** Throws if the branch is at another commit. */
export async function branchAt({ folder, name, commit }: Branch): Promise<{ exists: boolean; checkedOutIn?: string }> {
  const ref = `refs/heads/${name}`;
  const listed = outputOf(
    await runGit({ folder }, ['for-each-ref', '--format=%(refname)%00%(objectname)%00%(worktreepath)', ref]),
  );
  const rows = listed.split('\n').map((line) => line.split('\0'));
  const [, tip, checkedOutIn] = rows.find(([refName]) => refName === ref) ?? [];
  if (tip && tip !== commit) throw new RewindowError('conflict', `The branch ${name} is now at another commit.`);
  return { exists: tip !== undefined, checkedOutIn };
}

/** Whether the branch is there. Throws too if it is to go while it is checked out. */
export async function checkBranch(branch: Branch, wanted: boolean): Promise<boolean> {
  const { exists, checkedOutIn } = await branchAt(branch);
  if (checkedOutIn && !wanted) {
    throw new RewindowError(
      'conflict',
      `The branch ${branch.name} is checked out in ${checkedOutIn}. Switch away first.`,
    );
  }
  return exists;
}

export async function setBranch(branch: Branch, exists: boolean): Promise<void> {
  if ((await checkBranch(branch, exists)) === exists) return;
  const ref = `refs/heads/${branch.name}`;
  const change = exists ? [ref, branch.commit, ''] : ['-d', ref, branch.commit];
  outputOf(await writeGit(branch.folder, ['update-ref', ...change]));
}
