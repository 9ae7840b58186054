import { z } from 'zod';
import { Id } from '../model.ts';

// Part of `plans.ts`, which imports this file.

export const RestoreRequest = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['keep', 'undo', 'redo', 'revert', 'rewind']), checkpointId: Id }),
  z.object({ kind: z.literal('restore-files') }),
  z.object({ kind: z.literal('save-copy') }),
]);

export const RestoreBlocker = z.enum(['conflict']);

export const RestoreSkipReason = z.enum(['symlink', 'hard-link', 'leads-out', 'not-a-file']);

/** What a restore's preview shows besides its steps. */
export const RestorePreview = z.object({});
