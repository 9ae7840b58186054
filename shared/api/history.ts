import { z } from 'zod';
import { Effect } from '../effects.ts';
import {
  Checkpoint,
  CheckpointStatus,
  FileChange,
  Gap,
  Id,
  LocalText,
  Session,
  SessionLink,
  SessionState,
} from '../model.ts';
import { type Endpoint, IdParams, PageQuery, pageOf } from './endpoint.ts';

export const SessionQuery = PageQuery.extend({
  source: z.string().max(64).optional(),
  state: SessionState.optional(),
  workspaceId: Id.optional(),
  running: z.stringbool().optional(),
  /** `workspace` keeps each workspace's sessions together, newest first within it. */
  order: z.enum(['date', 'workspace']).default('date'),
  /** Lists a conversation once, even where several stores recorded it. */
  merge: z.stringbool().optional(),
});
export type SessionQuery = z.infer<typeof SessionQuery>;

export const listSessions = {
  method: 'GET',
  path: '/sessions',
  summary: 'Sessions of every store, newest first',
  query: SessionQuery,
  response: pageOf(Session),
} satisfies Endpoint;

/** `checkpointId` is the turn that it goes on from, where that is known. */
const Fork = SessionLink.extend({ workspace: z.string().nullable(), checkpointId: Id.nullable() });

export const SessionDetail = Session.extend({ forks: z.array(Fork), subagents: z.array(SessionLink) });
export type SessionDetail = z.infer<typeof SessionDetail>;

export const getSession = {
  method: 'GET',
  path: '/sessions/:id',
  summary: 'One session, with its forks and subagents',
  params: IdParams,
  response: SessionDetail,
} satisfies Endpoint;

export const listSessionCheckpoints = {
  method: 'GET',
  path: '/sessions/:id/checkpoints',
  summary: "A session's checkpoints, oldest first, inherited and abandoned ones included",
  params: IdParams,
  query: PageQuery,
  response: pageOf(Checkpoint),
} satisfies Endpoint;

export const ListedCheckpoint = Checkpoint.extend({
  session: z.object({ id: Id, title: z.string(), source: z.string(), workspace: z.string().nullable() }),
});
export type ListedCheckpoint = z.infer<typeof ListedCheckpoint>;

export const CheckpointQuery = PageQuery.extend({
  status: CheckpointStatus.optional(),
  pinned: z.stringbool().optional(),
  /** Only turns that name a file. */
  changed: z.stringbool().optional(),
  /** `session` keeps each session's turns together, the newest session first. */
  order: z.enum(['date', 'session']).default('date'),
});
export type CheckpointQuery = z.infer<typeof CheckpointQuery>;

export const listCheckpoints = {
  method: 'GET',
  path: '/checkpoints',
  summary: 'Checkpoints of every session, newest first; a turn that a fork inherited is listed once',
  query: CheckpointQuery,
  response: pageOf(ListedCheckpoint),
} satisfies Endpoint;

export const CheckpointCounts = z.object({
  all: z.number(),
  active: z.number(),
  kept: z.number(),
  undone: z.number(),
  open: z.number(),
  pinned: z.number(),
});
export type CheckpointCounts = z.infer<typeof CheckpointCounts>;

export const countCheckpoints = {
  method: 'GET',
  path: '/checkpoint-counts',
  summary: 'How many checkpoints have each status',
  response: CheckpointCounts,
} satisfies Endpoint;

export const CheckpointDetail = Checkpoint.extend({
  files: z.array(FileChange),
  gaps: z.array(Gap),
  effects: z.array(Effect),
  /** Every shell command of the turn, read-only ones too. */
  commands: z.array(z.string()),
  /** Its store's word on something that it holds and that no restore puts back. */
  note: LocalText.optional(),
});
export type CheckpointDetail = z.infer<typeof CheckpointDetail>;

export const getCheckpoint = {
  method: 'GET',
  path: '/checkpoints/:id',
  summary: 'One checkpoint, with the files that it changed and what no restore takes back',
  params: IdParams,
  response: CheckpointDetail,
} satisfies Endpoint;

export const getContent = {
  method: 'GET',
  path: '/contents/:id',
  summary: 'The bytes of one file version, checked against their hash',
  params: IdParams,
} satisfies Endpoint;

export const Workspace = z.object({
  id: Id,
  path: z.string(),
  sessionCount: z.number(),
  updatedAtMs: z.number(),
  protected: z.boolean(),
  /** The protected folder: this one, or one above it. */
  protectedAs: z.string().nullable(),
  /** False for a home folder, and for one that is gone. */
  canBeProtected: z.boolean(),
  /** When its last snapshot was taken. */
  recordedAtMs: z.number().nullable(),
});
export type Workspace = z.infer<typeof Workspace>;

export const listWorkspaces = {
  method: 'GET',
  path: '/workspaces',
  summary: 'Every folder that a session ran in or that is protected, the most recent first',
  query: PageQuery,
  response: pageOf(Workspace),
} satisfies Endpoint;
