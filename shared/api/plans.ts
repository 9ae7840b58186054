import { z } from 'zod';
import { AgentSetting, CheckpointStatus, Id, LocalText } from '../model.ts';
import { KeepReason } from '../reasons.ts';
import { CleanupPreview, CleanupRequest } from './cleanup.ts';
import { ContinuePreview, ContinueRequest, Resume } from './continuing.ts';
import { type Endpoint, IdParams, PageQuery, pageOf } from './endpoint.ts';
import { BranchBlocker, BranchPreview, BranchRequest } from './export.ts';
import { ProtectPreview, ProtectRequest } from './protection.ts';
import { RestoreBlocker, RestorePreview, RestoreRequest, RestoreSkipReason } from './restore.ts';
import { RetentionLimits } from './retention.ts';

const EmptyTrashRequest = z.object({
  kind: z.literal('empty-trash'),
  /** Only what these operations put there. */
  operationIds: z.array(Id).optional(),
});

export const PlanRequest = z.discriminatedUnion('kind', [
  CleanupRequest,
  RestoreRequest,
  ContinueRequest,
  BranchRequest,
  ProtectRequest,
  EmptyTrashRequest,
]);
export type PlanRequest = z.infer<typeof PlanRequest>;
export type PlanKind = PlanRequest['kind'];

export const OperationKind = z.enum([
  'cleanup',
  'retention',
  'agent-settings',
  'empty-trash',
  'keep',
  'undo',
  'redo',
  'revert',
  'rewind',
  'restore-files',
  'save-copy',
  'save-branch',
  'continue',
  'pin',
  'unpin',
  'protect',
  'unprotect',
]);
export type OperationKind = z.infer<typeof OperationKind>;

/** What a step, a skipped item or a blocker concerns. */
const About = z.object({
  path: z.string().optional(),
  sessionId: Id.optional(),
  checkpointId: Id.optional(),
  /** The session's title or the turn's prompt, as it was then. */
  title: z.string().optional(),
  /** An adapter's own words: what the data is, or why it stays. */
  note: LocalText.optional(),
});

export const Step = About.extend({
  type: z.enum([
    'trash', // moves to the trash
    'copy', // stays, with a copy in the trash
    'put-back', // comes back from the trash
    'purge', // is deleted for good
    'rewrite', // one of the agent's own files
    'write',
    'create',
    'delete',
    'status',
    'pin',
    'unpin',
    'create-branch',
    'delete-branch',
    'create-worktree',
    'delete-worktree',
    'create-session',
    'delete-session',
  ]),
  /** For `trash` and `purge`, what the step frees. */
  sizeBytes: z.number().optional(),
  status: CheckpointStatus.optional(),
  statusBefore: CheckpointStatus.optional(),
  /** On a session's first step: the turns that lose their data. */
  turnNumbers: z.array(z.number()).optional(),
});
export type Step = z.infer<typeof Step>;

export const Skipped = About.extend({ reason: z.union([KeepReason, RestoreSkipReason]) });
export type Skipped = z.infer<typeof Skipped>;

export const Blocker = About.extend({
  code: z.union([RestoreBlocker, BranchBlocker, z.literal('cannot-continue')]),
  /** In English, for the command line and for the refusal to apply. */
  message: z.string().optional(),
});
export type Blocker = z.infer<typeof Blocker>;

export const Plan = z.object({
  id: Id,
  kind: OperationKind,
  steps: z.array(Step),
  skipped: z.array(Skipped),
  blockers: z.array(Blocker),
  /** What the stores shrink by. Hard links count once, and not at all while another link stays. */
  freedBytes: z.number(),
  /** It cannot be undone. */
  final: z.boolean(),
  cleanup: CleanupPreview.optional(),
  restore: RestorePreview.optional(),
  continuation: ContinuePreview.optional(),
  branch: BranchPreview.optional(),
  protection: ProtectPreview.optional(),
});
export type Plan = z.infer<typeof Plan>;

export const SettingChange = AgentSetting.pick({ key: true, label: true, deletesWhenOn: true }).extend({
  from: AgentSetting.shape.value,
  to: AgentSetting.shape.value,
});
export type SettingChange = z.infer<typeof SettingChange>;

/** What the log names an operation by. */
export const Subject = z.object({
  /** A session's title, a file's name or a branch's. */
  title: z.string().optional(),
  sessionId: Id.optional(),
  checkpointId: Id.optional(),
  turnNumber: z.number().optional(),
  workspace: z.string().optional(),
  /** For a partial restore, the first files and commands that made it so. */
  doubts: z.array(z.string()).optional(),
  /** For an agent's settings. An operation that `reverses` went from `to` back to `from`. */
  storeId: Id.optional(),
  settings: z.array(SettingChange).optional(),
  /** For retention, the general limits at the time. */
  limits: RetentionLimits.optional(),
  protection: ProtectRequest.pick({ folders: true, all: true }).optional(),
  acrossSessions: z.boolean().optional(),
  continued: z.object({ resume: Resume, nativeId: z.string().optional(), isInNewFolder: z.boolean() }).optional(),
});
export type Subject = z.infer<typeof Subject>;

export const Operation = z.object({
  id: Id,
  kind: OperationKind,
  subject: Subject,
  /** `rolled-back` changed nothing in the end. `incomplete` stopped and could not put everything back. */
  state: z.enum(['running', 'done', 'rolled-back', 'incomplete']),
  /** Why it did not end as planned, in English. */
  failure: z.string().nullable(),
  startedAtMs: z.number(),
  /** Started by a rule rather than by hand. */
  automatic: z.boolean(),
  /** The operation that this one reverses. It has the same `kind`. */
  undoes: Id.nullable(),
  /** It takes `kind` back. False again for the undo of an undo. */
  reverses: z.boolean(),
  undoneBy: Id.nullable(),
  /** Nothing is left to undo it from. */
  final: z.boolean(),
  /** For one that was rolled back after a kill, undoing applies it again. */
  undoable: z.boolean(),
  /** A restore that was known to be a guess or incomplete. */
  partial: z.boolean(),
  /** When the user moved what it holds in the vault to the trash. */
  releasedAtMs: z.number().nullable(),
  /** How many steps there were of each type. */
  counts: z.partialRecord(Step.shape.type, z.number()),
  skippedCount: z.number(),
  /** What it moved to or from the trash, or deleted. */
  sizeBytes: z.number(),
});
export type Operation = z.infer<typeof Operation>;

export const OperationDetail = Operation.extend({ steps: z.array(Step), skipped: z.array(Skipped) });
export type OperationDetail = z.infer<typeof OperationDetail>;

export const Outcome = z.object({
  operationId: Id,
  operation: Operation,
  partial: z.literal(true).optional(),
  resume: Resume.optional(),
  /** What was in the preview and was left after all, because it had changed. */
  skipped: z.array(Skipped),
});
export type Outcome = z.infer<typeof Outcome>;

export const createPlan = {
  method: 'POST',
  path: '/plans',
  summary: 'Previews a cleanup, a restore, a new session or an export, and changes nothing',
  body: PlanRequest,
  response: Plan,
} satisfies Endpoint;

export const applyPlan = {
  method: 'POST',
  path: '/plans/:id/apply',
  summary: 'Checks a plan again and carries it out, once',
  params: IdParams,
  response: Outcome,
} satisfies Endpoint;

export const listOperations = {
  method: 'GET',
  path: '/operations',
  summary: 'What was done, newest first',
  query: PageQuery,
  response: pageOf(Operation),
} satisfies Endpoint;

export const getOperation = {
  method: 'GET',
  path: '/operations/:id',
  summary: 'One operation, with its steps and what it skipped',
  params: IdParams,
  response: OperationDetail,
} satisfies Endpoint;

export const undoOperation = {
  method: 'POST',
  path: '/operations/:id/undo',
  summary: 'Reverses an operation, as a new one',
  params: IdParams,
  response: Outcome,
} satisfies Endpoint;

export const TrashSettings = z.object({
  /** Null leaves emptying to the user. */
  emptyAfterDays: z.number().int().min(1).max(3650).nullable(),
});
export type TrashSettings = z.infer<typeof TrashSettings>;

export const Trash = TrashSettings.extend({
  /** One for each operation with data in the trash, newest first. */
  items: z.array(Operation.extend({ trashBytes: z.number() })),
  nextCursor: z.null(),
  totalBytes: z.number(),
  /** Copies in the vault, such as those of unpinned checkpoints, that emptying the trash also deletes. */
  unusedVaultBytes: z.number(),
});
export type Trash = z.infer<typeof Trash>;

export const getTrash = {
  method: 'GET',
  path: '/trash',
  summary: 'What is in the trash, and what emptying it would free',
  response: Trash,
} satisfies Endpoint;

export const putTrashSettings = {
  method: 'PUT',
  path: '/trash/settings',
  summary: 'Sets after how many days the trash empties itself',
  body: TrashSettings,
  response: TrashSettings,
} satisfies Endpoint;

export const Held = Operation.extend({
  /** What it and its reversals hold, and no pin does. Other operations may hold the same. */
  heldBytes: z.number(),
  released: z.boolean(),
});
export type Held = z.infer<typeof Held>;

export const HeldList = z.object({ items: z.array(Held), nextCursor: z.null(), totalBytes: z.number() });
export type HeldList = z.infer<typeof HeldList>;

export const listHeld = {
  method: 'GET',
  path: '/held',
  summary: 'The operations that keep copies in the vault so that they can be undone, newest first',
  response: HeldList,
} satisfies Endpoint;

export const putHeld = {
  method: 'PUT',
  path: '/held',
  summary: 'Releases those copies, so that emptying the trash deletes them, or keeps them after all',
  body: z.strictObject({ released: z.boolean(), operationIds: z.array(Id).optional() }),
  response: HeldList,
} satisfies Endpoint;
