import { z } from 'zod';
import { AgentSetting, Id } from '../model.ts';

// Part of `plans.ts`, which imports this file.

/** Deletes at once instead of moving to the trash, for a disk where the trash cannot take the data. It is final. */
const deleteNow = z.boolean().optional();

// Strict, because a mistyped `sessionIds` would otherwise mean every deleted session.
export const CleanupRequest = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('cleanup'),
    /** Left out for every deleted session. */
    sessionIds: z.array(Id).optional(),
    /** Also data that no session names. By default, only when `sessionIds` is left out. */
    unreferenced: z.boolean().optional(),
    deleteNow,
  }),
  z.strictObject({
    kind: z.literal('retention'),
    deleteNow,
    /** Leaves the turns that the user has put back after an earlier run, as automatic retention does. */
    sparePutBack: z.boolean().optional(),
  }),
  z.strictObject({
    kind: z.literal('agent-settings'),
    storeId: Id,
    values: z.record(z.string().max(100), z.union([z.number(), z.boolean()])),
  }),
]);
export type CleanupRequest = z.infer<typeof CleanupRequest>;

/** What a cleanup's preview shows besides its steps. */
export const CleanupPreview = z.object({
  /** The chosen sessions that their agent still has, and whose own rewind loses something if a step names them. */
  liveSessions: z.array(z.object({ id: Id, source: z.string() })).optional(),
  /** How many conversations go of which Rewindow has the only copy. */
  lastCopyCount: z.number().optional(),
  /** Each setting as it is now, with its new value. */
  settings: z.array(AgentSetting.extend({ newValue: AgentSetting.shape.value })).optional(),
});
