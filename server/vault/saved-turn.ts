import { z } from 'zod';
import { InferredReason, UnknownReason } from '../../shared/reasons.ts';

// What the vault stores of a turn. Users keep these rows for years, so they borrow no type that is free to change:
// an optional field may be added, and any other change needs a new version and a migration.

export const SAVED_VERSION = 2;

const trust = {
  certainty: z.enum(['exact', 'inferred']),
  reason: InferredReason.catch('last-known-content').optional(),
};

const SavedSide = z.discriminatedUnion('state', [
  z.object({
    state: z.literal('present'),
    contentId: z.string().regex(/^[0-9a-f]{64}$/),
    ...trust,
    sizeBytes: z.number(),
    mode: z.number().nullable(),
    format: z.object({
      kind: z.enum(['text', 'image', 'binary']),
      lineEnding: z.enum(['lf', 'crlf', 'mixed']).nullable(),
      bom: z.enum(['utf-8', 'utf-16le', 'utf-16be']).nullable(),
    }),
    link: z.boolean().optional(),
    encrypted: z.boolean().optional(),
  }),
  z.object({ state: z.literal('absent'), ...trust }),
  z.object({ state: z.literal('unknown'), reason: UnknownReason.catch('not-recorded') }),
]);

/** Paths are as the store recorded them, so that they follow a project that moves. */
export const SavedChanges = z.object({
  files: z.array(
    z.object({
      path: z.string(),
      before: SavedSide,
      after: SavedSide,
      lines: z.object({ added: z.number(), deleted: z.number() }).nullable(),
      changedBy: z.enum(['shell', 'subagent', 'unknown']).optional(),
      renamedFrom: z.string().optional(),
    }),
  ),
  /** Left out where the copy does not say. */
  gaps: z
    .array(
      z.object({
        reason: z.enum(['writing-command', 'unknown-command', 'record-missing']),
        command: z.string().optional(),
      }),
    )
    .optional(),
});
export type SavedChanges = z.infer<typeof SavedChanges>;

/** All that lists a turn and its session once the store is gone. */
export const SavedHeading = z.object({
  source: z.string(),
  /** The spelling that ids are made from. */
  root: z.string(),
  session: z.object({
    nativeId: z.string(),
    title: z.string(),
    workspace: z.string().nullable(),
    createdAtMs: z.number(),
    updatedAtMs: z.number(),
    lastNumber: z.number().optional(),
  }),
  turn: z.object({
    nativeId: z.string(),
    number: z.number().nullish(),
    parentId: z.string().nullable(),
    prompt: z.string(),
    // JSON has no NaN, which is what a store that lost its times gives.
    startedAtMs: z.number().catch(0),
    endedAtMs: z.number().catch(0),
    paths: z.array(z.string()),
    commands: z.array(z.string()),
    outsideTools: z.array(z.string()).optional(),
    marks: z
      .array(
        z.object({
          kind: z.enum(['compaction', 'manual', 'guard', 'settings', 'interrupted']),
          text: z.string(),
          atMs: z.number().catch(0),
        }),
      )
      .optional(),
    abandoned: z.boolean().optional(),
    inherited: z.boolean().optional(),
    lineage: z.string().optional(),
    standIn: z.boolean().optional(),
    status: z.enum(['active', 'kept', 'undone', 'open']).optional(),
    undoneFrom: z.enum(['active', 'kept']).optional(),
    revertBatch: z.string().optional(),
    cleaned: z.boolean().optional(),
    unrecorded: z.boolean().optional(),
  }),
});
export type SavedHeading = z.infer<typeof SavedHeading>;

export interface SavedTurn {
  checkpointId: string;
  sessionId: string;
  /** Of the turn as it was scanned then. Another digest means that the agent has added to it. */
  digest: number;
  heading: SavedHeading;
  changes: SavedChanges;
}
