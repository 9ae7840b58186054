import { resolveRecorded, rulesOf } from '../../../domain/recorded-path.ts';
import { type Fields, fieldsOf, stringOf } from '../../support/json-fields.ts';
import { slugOf } from '../layout.ts';

/** The folders that a session has worked in. A shell's `cd` changes none of them. */
export interface Folders {
  start?: string;
  /** Where `/cd`, a worktree or a resume elsewhere has taken it. The keys of snapshots start there from then on. */
  movedTo?: string;
  /** Claude Code says where the session goes, so nothing has to be worked out. */
  isAnnounced?: true;
  worktree?: string;
}

const hasSlug = (folder: string, slug: string): boolean => slugOf(folder).toLowerCase() === slug.toLowerCase();

/** A row can be from after a shell's `cd`. The name of the project's folder tells which ancestor is the session's. */
function ancestorWith(slug: string, cwd: string): string | undefined {
  const rules = rulesOf(cwd);
  for (let folder = cwd; folder !== rules.dirname(folder); folder = rules.dirname(folder)) {
    if (hasSlug(folder, slug)) return folder;
  }
  return undefined;
}

const normal = (folder: string): string => (rulesOf(folder).isAbsolute(folder) ? resolveRecorded(folder, '.') : folder);

/** A transcript that was moved to another project's folder, and resumed there, says so only through its prompts. */
export function notePrompt(folders: Folders, cwd: string, slug: string): void {
  const current = folders.movedTo ?? folders.start;
  if (folders.start && current && (folders.isAnnounced || cwd === current || hasSlug(current, slug))) return;
  const found = ancestorWith(slug, normal(cwd));
  if (!folders.start) folders.start = folders.worktree ?? found ?? normal(cwd);
  else if (found) folders.movedTo = found;
}

/** Takes in a `relocated` or `worktree-state` row. */
export function noteMove(folders: Folders, row: Fields): void {
  const worktree = stringOf(fieldsOf(row.worktreeSession).worktreePath);
  const folder = stringOf(row.relocatedCwd) ?? (worktree === folders.worktree ? undefined : worktree);
  if (!folder) return;
  if (worktree) folders.worktree = normal(worktree);
  folders.movedTo = normal(folder);
  folders.isAnnounced = true;
}
