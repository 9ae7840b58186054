import { z } from 'zod';

// Part of `plans.ts`, which imports this file.

export const BranchRequest = z.object({ kind: z.literal('save-branch') });

export const BranchBlocker = z.enum(['branch-exists']);

/** What the preview of a new branch shows besides its step. */
export const BranchPreview = z.object({});
