import { z } from 'zod';
import { FileChange, Id, Side } from '../model.ts';
import { Range } from './compare.ts';
import { type Endpoint, IdParams, PageQuery, pageOf } from './endpoint.ts';
import { ListedCheckpoint } from './history.ts';
import { RangeGap } from './restore.ts';

export const PathText = z.string().regex(/^[^\0]+$/);

export const findWorkspace = {
  method: 'GET',
  path: '/workspace-of',
  summary: 'The workspace that a folder or a file belongs to',
  query: z.object({ path: PathText }),
  /** `spelled` is the given path as the workspace's sessions name it, whichever link led to it. */
  response: z.object({ id: Id, path: z.string(), spelled: z.string() }),
} satisfies Endpoint;

export const listWorkspaceCheckpoints = {
  method: 'GET',
  path: '/workspaces/:id/checkpoints',
  summary:
    "A project's checkpoints from every session and agent, newest first; with `path`, those that changed that file",
  params: IdParams,
  query: PageQuery.extend({ path: PathText.optional() }),
  response: pageOf(ListedCheckpoint),
} satisfies Endpoint;

export const ReviewedChange = FileChange.extend({
  /** The turns whose changes it holds, oldest first. */
  checkpointIds: z.array(Id),
  /** How much of the change no turn explains. */
  unexplained: z.enum(['whole', 'part']).optional(),
});
export type ReviewedChange = z.infer<typeof ReviewedChange>;

export const Review = z.object({
  /** The same span as points, for `/export`. */
  range: Range,
  /** Oldest first: those of the span, and earlier ones that a file names. */
  turns: z.array(ListedCheckpoint),
  files: z.array(ReviewedChange),
  /** Null outside a repository, and for a span that has ended. */
  git: z
    .object({
      /** Null before the first commit. */
      committedAtMs: z.number().nullable(),
      uncommittedCount: z.number(),
      /** Uncommitted files that are left out, since only earlier turns changed them. */
      earlierCount: z.number(),
    })
    .nullable(),
  /** Why `files` may be incomplete, where git cannot say. */
  gaps: z.array(RangeGap),
});
export type Review = z.infer<typeof Review>;

export const ReviewQuery = z.object({
  /** A time in milliseconds, or the last commit. */
  since: z.union([z.literal('commit'), z.coerce.number().int().min(0)]).default('commit'),
  /** The first moment that is left out. Without it, the span ends with the workspace as it is now. */
  until: z.coerce.number().int().min(0).optional(),
});
export type ReviewQuery = z.infer<typeof ReviewQuery>;

export const getReview = {
  method: 'GET',
  path: '/workspaces/:id/review',
  summary: 'All that changed in a project over a span of time, with the turns behind each file, checked against git',
  params: IdParams,
  query: ReviewQuery,
  response: Review,
} satisfies Endpoint;

export const Project = z.object({
  /** The top of the repository, or the workspace. */
  top: z.string(),
  commit: z.string().nullable(),
  /** What differed from that commit, by path from the top. */
  files: z.array(z.object({ name: z.string(), side: Side })),
  /** The files whose state is a guess, and what changed others that cannot be named. */
  doubts: z.array(z.string()),
  gaps: z.array(RangeGap),
});
export type Project = z.infer<typeof Project>;

export const getProject = {
  method: 'GET',
  path: '/checkpoints/:id/project',
  summary: 'The whole project on one side of a turn, as a commit and what differed from it',
  params: IdParams,
  query: z.object({ side: z.enum(['before', 'after']).default('after'), workspaceId: Id }),
  response: Project,
} satisfies Endpoint;

export const Named = z.object({ kind: z.enum(['checkpoint', 'session']), id: Id });
export type Named = z.infer<typeof Named>;

export const NameQuery = z.object({
  /** An id, the agent's own id, the start of either, `last`, or `last~2`. */
  name: z.string().trim().min(1).max(300),
  kind: Named.shape.kind.optional(),
  /** Where `last` is looked for. */
  folder: PathText.optional(),
});
export type NameQuery = z.infer<typeof NameQuery>;

export const resolveName = {
  method: 'GET',
  path: '/names',
  summary: 'The checkpoint or session that a name stands for. The error lists near matches',
  query: NameQuery,
  response: Named,
} satisfies Endpoint;
