import { z } from 'zod';
import { Effect } from '../effects.ts';
import { LIMITS } from '../limits.ts';
import { FileChange, Id } from '../model.ts';
import { type Endpoint, IdParams, PageQuery, pageOf } from './endpoint.ts';
import { ListedCheckpoint } from './history.ts';
import { RangeGap } from './restore.ts';

export const WORKSPACE_POINT = 'workspace';

export const Point = z
  .string()
  .regex(
    /^(?:[\w-]{1,64}:(?:before|after)|workspace|[\w-]{1,64}@(?:\d{1,15}|commit|now))$/,
    'A point is <checkpoint id>:before, <checkpoint id>:after, workspace, or <workspace id>@<time in ms, commit or now>.',
  );

export const Range = z.object({ from: Point, to: Point });
export type Range = z.infer<typeof Range>;

export interface TurnPoint {
  checkpointId: string;
  side: 'before' | 'after';
}

/** Null for the workspace. */
export function parsePoint(point: string): TurnPoint | null {
  const [checkpointId = '', side] = point.split(':');
  return side === 'before' || side === 'after' ? { checkpointId, side } : null;
}

/** From before the first turn to after the last. */
export const rangeOver = (firstId: string, lastId = firstId): Range => ({
  from: `${firstId}:before`,
  to: `${lastId}:after`,
});

export const Comparison = z.object({
  files: z.array(FileChange),
  /** The folder that `displayPath` is relative to. */
  workspace: z.string().nullable(),
  /** The turns that lead from the first point to the second. Zero where no line of turns does. */
  turnCount: z.number(),
  /** Turns between the points whose changes a rewind took back, and which are therefore not in `files`. */
  rewoundTurnCount: z.number(),
  /** The numbers of those that are in `files` and have been undone since. */
  undoneTurns: z.array(z.number()),
  /** Why `files` may be incomplete. */
  gaps: z.array(RangeGap),
});
export type Comparison = z.infer<typeof Comparison>;

export const compare = {
  method: 'GET',
  path: '/compare',
  summary: 'The files that differ between two points of one workspace, or of a session and its fork',
  query: Range,
  response: Comparison,
} satisfies Endpoint;

/** How an attempt came to start where another had: what was rewound, or a fork of the session. */
export const BranchCause = z.enum(['rewind', 'conversation-rewind', 'code-rewind', 'fork']);
export type BranchCause = z.infer<typeof BranchCause>;

export const BranchPoint = z.object({
  /** The first turn of one attempt. */
  checkpointId: Id,
  /** That attempt's first turn that changed a file, or else its last: the turns before it may be folded away. */
  firstChangeId: Id,
  cause: BranchCause,
  attemptCount: z.number(),
});
export type BranchPoint = z.infer<typeof BranchPoint>;

export const listBranchPoints = {
  method: 'GET',
  path: '/sessions/:id/branch-points',
  summary: 'Where a rewind or a fork gave a session more than one attempt',
  params: IdParams,
  query: PageQuery,
  response: pageOf(BranchPoint),
} satisfies Endpoint;

export const Rewound = z.object({
  checkpointId: Id,
  /** False where only the conversation was rewound past it. */
  filesWentBack: z.boolean(),
  /** The turn to whose end they went back. Null for the session's start. */
  toNumber: z.number().nullable(),
});
export type Rewound = z.infer<typeof Rewound>;

export const listRewound = {
  method: 'GET',
  path: '/sessions/:id/rewound',
  summary: "The turns that the agent's own rewind went past, where later turns show what became of their files",
  params: IdParams,
  query: PageQuery,
  response: pageOf(Rewound),
} satisfies Endpoint;

export const AttemptTurn = ListedCheckpoint.extend({ paths: z.array(z.string()), effects: z.array(Effect) });
export type AttemptTurn = z.infer<typeof AttemptTurn>;

export const Attempt = z.object({
  /** Null for the attempt that was simply the next turn. */
  cause: BranchCause.nullable(),
  /** The user's own words on how it went. */
  note: z.string(),
  /** Where an attempt itself branches, it goes on with its latest branch. */
  turns: z.array(AttemptTurn),
  /** Where the files on disk are just as one of its turns left them, and hold nothing of the others: that turn. */
  onDiskUpTo: Id.nullable(),
});
export type Attempt = z.infer<typeof Attempt>;

export const Attempts = z.object({
  /** The last turn that all have in common. Null where they start with the session. */
  start: ListedCheckpoint.nullable(),
  /** Oldest first. */
  attempts: z.array(Attempt),
});
export type Attempts = z.infer<typeof Attempts>;

export const getAttempts = {
  method: 'GET',
  path: '/checkpoints/:id/attempts',
  summary: 'The attempt that begins with this turn, and every other that began at the same point',
  params: IdParams,
  response: Attempts,
} satisfies Endpoint;

export const putAttemptNote = {
  method: 'PUT',
  path: '/checkpoints/:id/attempt-note',
  summary: 'Sets the note on the attempt that begins with this turn',
  params: IdParams,
  body: z.strictObject({ note: z.string().trim().max(LIMITS.noteChars) }),
  response: z.object({ note: z.string() }),
} satisfies Endpoint;
