import { RewindowError } from '../../shared/errors.ts';
import { type GitRun, runGit } from '../git/run-git.ts';
import { writeGit } from '../git/write-git.ts';

export interface Branch {
  /** Any folder of the repository's work tree. */
  folder: string;
  name: string;
  commit: string;
}

function outputOf(run: GitRun): string {
  if (run.state !== 'ok') throw new RewindowError('git_failed', run.detail);
  return run.stdout.toString();
}

/** Whether the branch is there. Throws if it is at another commit, or if it is to go while it is checked out. */
export async function checkBranch({ folder, name, commit }: Branch, wanted: boolean): Promise<boolean> {
  const ref = `refs/heads/${name}`;
  const listed = outputOf(
    await runGit({ folder }, ['for-each-ref', '--format=%(refname)%00%(objectname)%00%(worktreepath)', ref]),
  );
  const rows = listed.split('\n').map((line) => line.split('\0'));
  const [, tip, checkedOutIn] = rows.find(([refName]) => refName === ref) ?? [];
  if (tip && tip !== commit) throw new RewindowError('conflict', `The branch ${name} is now at another commit.`);
  if (checkedOutIn && !wanted) {
    throw new RewindowError('conflict', `The branch ${name} is checked out in ${checkedOutIn}. Switch away first.`);
  }
  return tip !== undefined;
}

export async function setBranch(branch: Branch, exists: boolean): Promise<void> {
  if ((await checkBranch(branch, exists)) === exists) return;
  const ref = `refs/heads/${branch.name}`;
  const change = exists ? [ref, branch.commit, ''] : ['-d', ref, branch.commit];
  outputOf(await writeGit(branch.folder, ['update-ref', ...change]));
}
