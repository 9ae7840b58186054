import { z } from 'zod';
import { InferredReason, UnknownReason } from '../reasons.ts';
import { Range } from './compare.ts';
import { type Endpoint, IdParams } from './endpoint.ts';
import { RangeGap } from './restore.ts';

export const SecretsChoice = z.object({
  /** Leaves out files whose names suggest a secret. */
  omitSecrets: z.stringbool().optional(),
  /** The `fileKey` of each such file to keep all the same, with commas between. */
  keep: z.string().optional(),
});
export type SecretsChoice = z.infer<typeof SecretsChoice>;

export const getPatch = {
  method: 'GET',
  path: '/checkpoints/:id/patch',
  summary: 'One turn as a patch for git apply, with paths relative to the workspace',
  params: IdParams,
  query: SecretsChoice,
} satisfies Endpoint;

export const ExportQuery = Range.extend({ ...SecretsChoice.shape, format: z.enum(['patch', 'zip']).default('patch') });
export type ExportQuery = z.infer<typeof ExportQuery>;

export const getExport = {
  method: 'GET',
  path: '/export',
  summary: 'A comparison as a patch for git apply, or as a zip of the files on both sides',
  query: ExportQuery,
} satisfies Endpoint;

export const LeftOutReason = z.enum([
  ...UnknownReason.options,
  'secret',
  'ignored',
  'outside-workspace',
  'git-folder',
  'submodule',
]);
export type LeftOutReason = z.infer<typeof LeftOutReason>;

/** What an export holds and what it does not. Paths are relative to the workspace. */
export const ExportNotes = z.object({
  fileCount: z.number(),
  leftOut: z.array(z.object({ path: z.string(), reason: LeftOutReason })),
  inferred: z.array(z.object({ path: z.string(), reason: InferredReason })),
  /** Every file that is secret-looking or, for a branch, ignored by git, and that could be in it, whether or not it is. */
  secrets: z.array(z.object({ path: z.string(), key: z.string() })),
});
export type ExportNotes = z.infer<typeof ExportNotes>;

// What follows is part of `plans.ts`, which imports this file.

export const BranchRequest = Range.extend({
  kind: z.literal('save-branch'),
  name: z.string().trim().min(1).max(200),
  /** Secrets and files that git ignores are left out unless they are named here. */
  keep: SecretsChoice.shape.keep,
});
export type BranchRequest = z.infer<typeof BranchRequest>;

export const BranchBlocker = z.enum(['branch-exists', 'bad-branch-name', 'no-repository', 'nothing-to-commit']);

/** What the preview of a new branch shows besides its step. */
export const BranchPreview = ExportNotes.extend({
  /** The first line of each turn's commit message. */
  subjects: z.array(z.string()),
  /** The numbers of the turns that are left out because they were undone. */
  undoneTurns: z.array(z.number()),
  gaps: z.array(RangeGap),
});
export type BranchPreview = z.infer<typeof BranchPreview>;
