import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { Id, LocalText } from '../model.ts';
import { type Endpoint, IdParams } from './endpoint.ts';
import { FileChoices, RangeGap, TurnLink } from './restore.ts';

export const ContinueRequest = FileChoices.extend({
  kind: z.literal('continue'),
  checkpointId: Id,
  side: z.enum(['before', 'after']).default('after'),
  /** Also takes the workspace there. */
  files: z.boolean().optional(),
  /** Makes a new folder with the project as it was there, and continues in that. */
  folder: z
    .string()
    .regex(/^[^\0]+$/)
    .optional(),
  /** For the model, in place of the suggested one. Empty for none. */
  note: z.string().max(LIMITS.noteChars).optional(),
  /** The suggested note also lists the later prompts and what they changed. */
  summary: z.boolean().optional(),
});
export type ContinueRequest = z.infer<typeof ContinueRequest>;

/** How to open the new session. Rewindow never runs it. */
export const Resume = z.object({
  cwd: z.string(),
  command: z.array(z.string()),
  /** The same, to paste into a shell. */
  line: z.string(),
  /** Where to find the session, for an agent that cannot be told which one to open. */
  hint: LocalText.optional(),
});
export type Resume = z.infer<typeof Resume>;

export const Hindrance = z.object({
  code: z.enum([
    'no-route', // its agent is not known to open a copy
    'version',
    'not-kept', // neither the agent nor Rewindow has the conversation any more
    'foreign-path',
    'workspace-gone',
  ]),
  note: LocalText.optional(),
});
export type Hindrance = z.infer<typeof Hindrance>;

export const NewFolder = z.object({
  path: z.string(),
  /** Where it is a git worktree. */
  branch: z.string().nullable(),
  fileCount: z.number(),
  /** Files that have changed since without a record, so that their state then is a guess. */
  doubts: z.array(z.string()),
  gaps: z.array(RangeGap),
});
export type NewFolder = z.infer<typeof NewFolder>;

export const ContinuePreview = z.object({
  turn: TurnLink,
  /** How many turns the new session starts with. */
  turnCount: z.number(),
  note: z.string(),
  resume: Resume.nullable(),
  hindrance: Hindrance.nullable(),
  folder: NewFolder.nullable(),
});
export type ContinuePreview = z.infer<typeof ContinuePreview>;

export const getHindrance = {
  method: 'GET',
  path: '/checkpoints/:id/continuing',
  summary: 'Why the conversation cannot be continued from this checkpoint, or null where it can',
  params: IdParams,
  response: z.object({ hindrance: Hindrance.nullable() }),
} satisfies Endpoint;
