import { z } from 'zod';
import { DeletedReason, InferredReason, ProblemCode, UnknownReason } from './reasons.ts';

export const Id = z.string().regex(/^[\w-]{1,64}$/);

/** Words that only an adapter knows, in each language of the dashboard. */
export const LocalText = z.object({ en: z.string(), zh: z.string() });
export type LocalText = z.infer<typeof LocalText>;

export const Certainty = z.enum(['exact', 'inferred']);
export type Certainty = z.infer<typeof Certainty>;

/** What a text diff would hide about a file. */
export const ContentFormat = z.object({
  kind: z.enum(['text', 'image', 'binary']),
  lineEnding: z.enum(['lf', 'crlf', 'mixed']).nullable(),
  bom: z.enum(['utf-8', 'utf-16le', 'utf-16be']).nullable(),
});
export type ContentFormat = z.infer<typeof ContentFormat>;

export const PresentSide = z.object({
  state: z.literal('present'),
  /** The SHA-256 of the bytes, in hex. */
  contentId: Id,
  certainty: Certainty,
  reason: InferredReason.optional(),
  sizeBytes: z.number(),
  /** Permission bits, where the store has them. */
  mode: z.number().nullable(),
  format: ContentFormat,
  /** A symbolic link. Its content is its target. */
  link: z.boolean().optional(),
  /** The agent kept these bytes encrypted. */
  encrypted: z.boolean().optional(),
});
export type PresentSide = z.infer<typeof PresentSide>;

export const Side = z.discriminatedUnion('state', [
  PresentSide,
  z.object({ state: z.literal('absent'), certainty: Certainty, reason: InferredReason.optional() }),
  z.object({ state: z.literal('unknown'), reason: UnknownReason }),
]);
export type Side = z.infer<typeof Side>;

export const LineCounts = z.object({ added: z.number(), deleted: z.number() });
export type LineCounts = z.infer<typeof LineCounts>;

/** `unknown` is a difference that only the next prompt saw. It may be the user's own. */
export const ChangedBy = z.enum(['shell', 'subagent', 'unknown']);
export type ChangedBy = z.infer<typeof ChangedBy>;

/** Why a turn's list of files may be incomplete. */
export const Gap = z.object({
  reason: z.enum([
    'writing-command', // known to write in the workspace, and its result is not recorded
    'unknown-command', // it may have written, as a build or a script may
    'record-missing', // the store has lost, or never took, part of the turn's record
  ]),
  command: z.string().optional(),
});
export type Gap = z.infer<typeof Gap>;

/** Files are known to be missing, and not only might be. */
export const isSureGap = ({ reason }: Gap): boolean => reason !== 'unknown-command';

export const FileChange = z.object({
  path: z.string(),
  /** Relative to the workspace, with `/`. The absolute path for a file outside it. */
  displayPath: z.string(),
  before: Side,
  after: Side,
  /** Null where a side is unknown, binary or too large to compare. */
  lines: LineCounts.nullable(),
  /** The name suggests a secret, so it stays covered until asked for. */
  sensitive: z.boolean(),
  /** Who changed it, where that was not one of the agent's own file tools. */
  changedBy: ChangedBy.optional(),
  renamedFrom: z.string().optional(),
  /** Its protected workspace ignores it, so only the agent's own records know it. */
  ignored: z.boolean().optional(),
});
export type FileChange = z.infer<typeof FileChange>;

export const SessionState = z.enum(['live', 'archived', 'deleted']);
export type SessionState = z.infer<typeof SessionState>;

export const SessionLink = z.object({ id: Id, title: z.string() });

export const Session = z.object({
  id: Id,
  source: z.string(),
  nativeId: z.string(),
  storeId: Id,
  title: z.string(),
  /** The agent's own title, where the user has given a local one. */
  agentTitle: z.string().nullable(),
  workspace: z.string().nullable(),
  state: SessionState,
  deletedBecause: DeletedReason.nullable(),
  running: z.boolean(),
  /** Its agent has dropped it, and it is read from Rewindow's own copy. */
  keptByRewindow: z.boolean(),
  createdAtMs: z.number(),
  updatedAtMs: z.number(),
  checkpointCount: z.number(),
  /** Checkpoints that name at least one file. */
  changedCount: z.number(),
  commandCount: z.number(),
  pinnedCount: z.number(),
  forkedFrom: SessionLink.nullable(),
  subagentOf: SessionLink.nullable(),
  /** The same conversation as other stores recorded it. */
  siblings: z.array(z.object({ id: Id, source: z.string() })),
  resumeCommand: z.string().nullable(),
  /** An estimate of when the agent drops the whole session. In the past when it is overdue. */
  expiresAtMs: z.number().nullable(),
});
export type Session = z.infer<typeof Session>;

export const CheckpointStatus = z.enum(['active', 'kept', 'undone', 'open']);
export type CheckpointStatus = z.infer<typeof CheckpointStatus>;

/** Something that happened during or just after a turn and is shown on the timeline. */
export const Mark = z.object({
  kind: z.enum(['compaction', 'manual', 'guard', 'settings', 'interrupted']),
  text: z.string(),
  atMs: z.number(),
});
export type Mark = z.infer<typeof Mark>;

export const Checkpoint = z.object({
  id: Id,
  nativeId: z.string(),
  sessionId: Id,
  /** From 1, in session order. */
  number: z.number(),
  parentId: Id.nullable(),
  prompt: z.string(),
  status: CheckpointStatus,
  /** Pinned here or by the agent's own flag. */
  pinned: z.boolean(),
  /** `rewindow` has a copy in the vault. `agent` is only the flag. */
  pinnedBy: z.enum(['rewindow', 'agent']).nullable(),
  abandoned: z.boolean(),
  inherited: z.boolean(),
  /** A cleanup has taken, or may have taken, its content. */
  cleaned: z.boolean(),
  /** It lists no file because its record is missing, so it may well have changed some. */
  changesUnknown: z.boolean(),
  /** It is known to have changed more than it lists. */
  incomplete: z.boolean(),
  /** Rewindow has its own snapshots from before and after it. */
  snapshotted: z.boolean(),
  startedAtMs: z.number(),
  endedAtMs: z.number(),
  commandCount: z.number(),
  /** Before the turn is resolved, the number of files that it may have changed. */
  fileCount: z.number(),
  /** Null until the turn is resolved. */
  lines: LineCounts.nullable(),
  marks: z.array(Mark),
  /** Estimates of when the agent drops it: by age, and after how many more turns. */
  expiresAtMs: z.number().nullable(),
  expiresInTurns: z.number().nullable(),
});
export type Checkpoint = z.infer<typeof Checkpoint>;

export const Problem = z.object({
  code: ProblemCode,
  file: z.string(),
  line: z.number().optional(),
  /** The cause, in English. */
  detail: z.string(),
});
export type Problem = z.infer<typeof Problem>;

export const UsageCategory = z.enum(['checkpoints', 'transcripts', 'logs', 'temporary', 'other']);
export type UsageCategory = z.infer<typeof UsageCategory>;

/** One of an agent's own settings that decides how long it keeps checkpoints. */
export const AgentSetting = z.object({
  key: z.string(),
  label: LocalText,
  file: z.string(),
  value: z.union([z.number(), z.boolean()]),
  /** The agent's default, because the file does not set it. */
  isDefault: z.boolean(),
  min: z.number().optional(),
  max: z.number().optional(),
  /** While it is on, the agent deletes checkpoints by itself. */
  deletesWhenOn: z.boolean().optional(),
  /** Why the agent does not go by `value`: another file overrides it, or it rejects what the file says. */
  note: LocalText.optional(),
  /** Says when a change takes effect, where the agent needs a restart. */
  restartNote: LocalText.optional(),
});
export type AgentSetting = z.infer<typeof AgentSetting>;

/** What an adapter says about itself. */
export const SourceInfo = z.object({
  source: z.string(),
  label: z.string(),
  /** The agent's name as users know it. Several sources can record one agent, and then share its folder. */
  agent: z.string(),
  /** How to take the conversation back in the agent itself. */
  rewindHint: LocalText,
  /** What the agent's own rewind loses when checkpoint data is cleaned. */
  cleanupWarning: LocalText,
  /** What is unsafe for this store, and why. */
  unsupported: z.object({ sessionCleanup: LocalText.optional(), retention: LocalText.optional() }),
  /** Settings that a root of this source can carry. */
  options: z.array(z.object({ key: z.string(), label: LocalText })),
});
export type SourceInfo = z.infer<typeof SourceInfo>;
