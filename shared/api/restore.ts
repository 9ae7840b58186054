import { z } from 'zod';
import { Effect } from '../effects.ts';
import { FileChange, Gap, Id, LocalText } from '../model.ts';
import { InferredReason } from '../reasons.ts';
import { type Endpoint, IdParams } from './endpoint.ts';

// Part of `plans.ts`, which imports this file.

/** Absolute, or relative to the workspace; for a copy, to its folder. */
const Paths = z.array(z.string().min(1));

/** What the user has decided, file by file. Without any, nothing is overwritten that the session did not leave. */
export const FileChoices = z.object({
  /** Go ahead despite a conflict, or take what the preview offers for a file that it would skip. */
  overwrite: Paths.optional(),
  /** Take the change back and keep the later ones, where that is clean. */
  merge: Paths.optional(),
  skip: Paths.optional(),
  /** Files outside the workspace that may be written. */
  outside: Paths.optional(),
  /** Goes ahead with a restore that is known to be a guess or incomplete. It lifts no other blocker. */
  bestEffort: z.boolean().optional(),
});
export type FileChoices = z.infer<typeof FileChoices>;

export const ChainAction = z.enum(['keep', 'undo', 'redo', 'revert', 'rewind']);
export type ChainAction = z.infer<typeof ChainAction>;

const Version = FileChoices.extend({
  checkpointId: Id,
  side: z.enum(['before', 'after']).default('after'),
  /** Absolute, or relative to the workspace. Every file of the turn if left out. */
  paths: Paths.min(1).optional(),
});

export const RestoreRequest = z.discriminatedUnion('kind', [
  FileChoices.extend({
    kind: ChainAction,
    checkpointId: Id,
    /** For a rewind or a revert: takes back the later turns of every session in this workspace. */
    workspaceId: Id.optional(),
  }),
  Version.extend({
    kind: z.literal('restore-files'),
    /** Restores all that these turns changed, oldest first, and takes back their later turns and every other attempt. */
    attempt: z.object({ checkpointIds: z.array(Id).min(1) }).optional(),
  }),
  Version.extend({
    kind: z.literal('save-copy'),
    folder: z.string().regex(/^[^\0]+$/),
    /** Every file that the session had changed by then, rather than those of one turn. */
    wholeSession: z.boolean().optional(),
  }),
]);
export type RestoreRequest = z.infer<typeof RestoreRequest>;

/** In the order that they are reported. Where dsh-checkpoint-dock has a name for a refusal, this is that name. */
export const RestoreBlocker = z.enum([
  'foreign-path',
  'workspace-gone',
  'interrupted-restore',
  'running',
  'inherited',
  'no-changes',
  'not-undone',
  'undone',
  'content-removed',
  'kept',
  'not-ready',
  'accepted',
  'newer-open',
  'newer-active',
  'earlier-undone',
  'foreign-open',
  'foreign-checkpoint',
  'newer-checkpoint',
  'unsafe-path',
  'conflict',
  'key-missing',
  'missing-blob',
  'unknown-content',
  'best-effort',
]);
export type RestoreBlocker = z.infer<typeof RestoreBlocker>;

/** The blockers that concern a whole restore. `newer-checkpoint` is one for a keep, and concerns a file for an undo. */
export const RestoreRefusal = RestoreBlocker.exclude([
  'content-removed',
  'foreign-open',
  'foreign-checkpoint',
  'unsafe-path',
  'conflict',
  'key-missing',
  'missing-blob',
  'best-effort',
]);
export type RestoreRefusal = z.infer<typeof RestoreRefusal>;

export const RestoreSkipReason = z.enum([
  'symlink',
  'hard-link',
  'leads-out',
  'not-a-file',
  'foreign-path',
  'cannot-read',
  'unknown-content',
  'outside-workspace',
  'left-out',
  'may-be-yours',
  'ignored', // left out of a protected workspace, and not known for certain
  'unrecorded', // it was written, or went missing, while these turns ran, and they have no record of it
]);
export type RestoreSkipReason = z.infer<typeof RestoreSkipReason>;

export const TurnLink = z.object({
  checkpointId: Id,
  sessionId: Id,
  number: z.number(),
  prompt: z.string(),
  sessionTitle: z.string(),
});
export type TurnLink = z.infer<typeof TurnLink>;

export const Conflict = z.object({
  cause: z.enum([
    'edited', // it differs from what the session left
    'between-turns', // something else changed it between two of the turns
    'unverified', // what the session left is not known
    'later-turn',
    'other-session',
    'content-lost', // the agent's store no longer has what its own restore would need
    'exists', // a copy would replace a file
  ]),
  turn: TurnLink.optional(),
});
export type Conflict = z.infer<typeof Conflict>;

/** `before` is the disk now, and `after` the result, or what the result would be if the file were not skipped. */
export const RestoreFile = FileChange.extend({
  action: z.enum(['write', 'create', 'delete', 'unchanged', 'skip']),
  skipReason: RestoreSkipReason.optional(),
  conflict: Conflict.optional(),
  /** It stands in the way until one of `offers` is chosen or it is skipped. */
  blocked: z.boolean(),
  offers: z.array(z.enum(['overwrite', 'merge'])),
  chosen: z.enum(['overwrite', 'merge']).optional(),
  outside: z.boolean(),
  /** It is written on a guess, or stays as the turns changed it. */
  doubtful: z.boolean(),
  /** Why what the session left in it, which a conflict is judged by, is only inferred. */
  leftInferred: InferredReason.optional(),
});
export type RestoreFile = z.infer<typeof RestoreFile>;

export const RangeEffect = Effect.extend({ checkpointId: Id, turnNumber: z.number() });
export type RangeEffect = z.infer<typeof RangeEffect>;

export const RangeGap = Gap.extend({ turnNumber: z.number() });
export type RangeGap = z.infer<typeof RangeGap>;

/** One that no choice about a file lifts, with the turn in the way. */
export const Refusal = z.object({
  code: RestoreRefusal,
  turn: TurnLink.optional(),
  note: LocalText.optional(),
  /** For `running`: the agent's own marker, or a log that ends in mid-turn. */
  evidence: z.object({ by: z.enum(['marker', 'log']), file: z.string(), pid: z.number().optional() }).optional(),
});
export type Refusal = z.infer<typeof Refusal>;

/** What a restore's preview shows besides its steps. */
export const RestorePreview = z.object({
  turn: TurnLink,
  /** The workspace, or the folder of a copy. */
  folder: z.string().nullable(),
  files: z.array(RestoreFile),
  verdict: z.object({
    /** The files that should go back, and those of them that will be just as they were. */
    fileCount: z.number(),
    sureCount: z.number(),
    /** What changed further files that cannot be named. */
    gaps: z.array(RangeGap),
    isWhole: z.boolean(),
    /** It is applied only with `bestEffort`. */
    needsConsent: z.boolean(),
  }),
  /** The numbers of the turns whose status changes. */
  turnNumbers: z.array(z.number()),
  refusals: z.array(Refusal),
  effects: z.array(RangeEffect),
  /** Commands to copy. Rewindow never runs them. */
  nextSteps: z.array(z.string()),
  /** The store has dropped turns of this session, so files that only those changed are not covered. */
  onlyPins: z.boolean(),
  /** How to take the conversation back in an agent whose sessions Rewindow cannot continue. */
  rewindHint: LocalText,
  /** A new session can take the conversation back instead. */
  canContinue: z.boolean(),
  /** Tells the model of a session that goes on what has happened to its files. */
  note: z.string(),
});
export type RestorePreview = z.infer<typeof RestorePreview>;

export const HalfDoneRestore = z.object({
  file: z.string(),
  paths: z.array(z.string()),
  /** The turns of this session that it was restoring. It blocks the store's other sessions too. */
  turnNumbers: z.array(z.number()),
  howToResolve: LocalText,
});
export type HalfDoneRestore = z.infer<typeof HalfDoneRestore>;

export const getInterruptedRestore = {
  method: 'GET',
  path: '/sessions/:id/interrupted-restore',
  summary: "A restore that the agent began in this session's store and did not end",
  params: IdParams,
  response: z.object({ interrupted: HalfDoneRestore.nullable() }),
} satisfies Endpoint;
