import { z } from 'zod';
import { Id } from '../model.ts';

// Part of `plans.ts`, which imports this file.

export const CleanupRequest = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('cleanup'), sessionIds: z.array(Id).optional(), deleteNow: z.boolean().optional() }),
  z.object({ kind: z.literal('retention') }),
  z.object({ kind: z.literal('agent-settings'), storeId: Id }),
]);

/** What a cleanup's preview shows besides its steps. */
export const CleanupPreview = z.object({});
