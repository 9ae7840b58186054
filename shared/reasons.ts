import { z } from 'zod';

/** Why a side is our best reading rather than a fact. */
export const InferredReason = z.enum([
  'shell-ran-before', // a shell command ran before the first copy was taken
  'shell-ran-after', // replayed edits, but something opaque ran after them
  'may-include-later-edits', // taken from the next snapshot, which may hold hand edits
  'may-include-earlier-edits', // taken from an older snapshot, or from one that raced with the turn
  'overlapping-work', // another session, or a task in the background, may have written it too
  'from-log-text', // the log folds line endings and cannot hold every encoding
  'backup-may-be-damaged', // this agent version is known to damage some backups
  'not-tracked-by-git',
  'git-filters', // git may have converted line endings
  'from-workspace', // the file as it is on disk now
  'from-git-commit', // the project's last commit, which lacks uncommitted changes
  'from-command', // what a command does, with nothing to show that it succeeded
  'may-have-existed', // recorded as created, which the store also says of a file it had skipped
  'last-known-content', // the newest version that any turn recorded
  'carried-forward', // in a comparison, as an earlier turn left it
  'carried-back', // in a comparison, as it was before another turn changed it
]);
export type InferredReason = z.infer<typeof InferredReason>;

/** Why a side's bytes cannot be had. */
export const UnknownReason = z.enum([
  'backup-missing',
  'expired', // dropped by the agent's age limit or by git's garbage collection
  'pruned', // dropped by a count limit or a cleanup
  'shell-only',
  'not-recorded',
  'too-large',
  'sensitive',
  'key-missing',
  'damaged',
  'unreadable',
  'not-a-file', // a submodule, a device, or a link that the store does not record
  'overwritten', // the store wrote its own data over this file's copy
  'changed-since', // only the workspace had it, and that has moved on
  'workspace-gone',
  'git-missing',
]);
export type UnknownReason = z.infer<typeof UnknownReason>;

/** The evidence for calling a session deleted. */
export const DeletedReason = z.enum([
  'log-gone', // checkpoint data is there and the conversation is not
  'leftovers-only', // only side folders remain
  'resume-ghost', // links left by resuming another session
  'store-gone', // nothing remains but our pins
  'not-read', // its folder is no longer among those that are read, so the session is archived and not deleted
]);
export type DeletedReason = z.infer<typeof DeletedReason>;

export const ProblemCode = z.enum([
  'cannot-list',
  'cannot-read',
  'bad-line',
  'line-too-long',
  'bad-record',
  'unknown-format',
  'unsafe-name',
  'missing-content',
  'damaged-content',
  'key-missing',
  'broken-chain',
  'interrupted-restore',
  'git-missing',
  'index-failed',
]);
export type ProblemCode = z.infer<typeof ProblemCode>;

/** Why a cleanup leaves something where it is. */
export const KeepReason = z.enum([
  'pinned',
  'running',
  'open',
  'recent',
  'shared',
  'unreadable',
  'unsupported',
  'read-only',
  'agent-running',
  'interrupted-restore',
  'changed',
]);
export type KeepReason = z.infer<typeof KeepReason>;
