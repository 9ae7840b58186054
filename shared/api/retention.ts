import { z } from 'zod';
import { Id } from '../model.ts';
import { type Endpoint, IdParams, PageQuery, pageOf } from './endpoint.ts';

/** Null means no limit. A checkpoint goes when it is past any one of them. */
export const RetentionLimits = z.strictObject({
  /** In each session. */
  keepLatest: z.number().int().min(1).nullable(),
  maxAgeDays: z.number().positive().nullable(),
  /** Of checkpoint data. The oldest checkpoints go first. */
  maxBytes: z.number().int().min(0).nullable(),
});
export type RetentionLimits = z.infer<typeof RetentionLimits>;

export const RetentionOverride = RetentionLimits.extend({
  /** As `GET /workspaces` gives its path. */
  workspace: z.string().min(1).max(4096),
});
export type RetentionOverride = z.infer<typeof RetentionOverride>;

export const RetentionPolicy = RetentionLimits.extend({
  auto: z.boolean(),
  /** Each replaces all three limits for one workspace. */
  overrides: z
    .array(RetentionOverride)
    .refine(
      (overrides) => new Set(overrides.map(({ workspace }) => workspace)).size === overrides.length,
      'A workspace can have only one override.',
    ),
});
export type RetentionPolicy = z.infer<typeof RetentionPolicy>;

export function hasLimit({ keepLatest, maxAgeDays, maxBytes }: RetentionLimits): boolean {
  return keepLatest !== null || maxAgeDays !== null || maxBytes !== null;
}

export const hasAnyLimit = (policy: RetentionPolicy): boolean => [policy, ...policy.overrides].some(hasLimit);

export const getRetention = {
  method: 'GET',
  path: '/retention',
  summary: 'The retention policy',
  response: RetentionPolicy,
} satisfies Endpoint;

export const putRetention = {
  method: 'PUT',
  path: '/retention',
  summary: 'Changes the keys that it is given',
  body: RetentionPolicy.partial(),
  response: RetentionPolicy,
} satisfies Endpoint;

/** `empty` has nothing stored, or was cleaned before. */
export const KeptBecause = z.enum([
  'pinned',
  'open',
  'running',
  'recent',
  'unreadable',
  'unsupported',
  'no-limit',
  'within-limits',
  'empty',
]);
export type KeptBecause = z.infer<typeof KeptBecause>;

export const GoesBecause = z.enum(['past-latest', 'too-old', 'over-size']);
export type GoesBecause = z.infer<typeof GoesBecause>;

export const Verdict = z.enum([...GoesBecause.options, ...KeptBecause.options]);
export type Verdict = z.infer<typeof Verdict>;

export const isGoing = (verdict: Verdict): boolean => GoesBecause.options.some((reason) => reason === verdict);

/** How many checkpoints have each verdict. */
export const VerdictCounts = z.partialRecord(Verdict, z.number());
export type VerdictCounts = z.infer<typeof VerdictCounts>;

export function goingCount(counts: VerdictCounts): number {
  return GoesBecause.options.reduce((sum, reason) => sum + (counts[reason] ?? 0), 0);
}

const PreviewBody = z.object({
  /** Tried in place of the same keys of the saved policy. */
  policy: RetentionPolicy.partial().optional(),
});

export const SessionVerdicts = z.object({ id: Id, source: z.string(), title: z.string(), counts: VerdictCounts });
export type SessionVerdicts = z.infer<typeof SessionVerdicts>;

export const RetentionPreview = pageOf(SessionVerdicts).extend({
  counts: VerdictCounts,
  /** The sources whose own rewind would lose something. */
  losingSources: z.array(z.string()),
  /** Null unless `measure` was set. */
  freedBytes: z.number().nullable(),
});
export type RetentionPreview = z.infer<typeof RetentionPreview>;

export const previewRetention = {
  method: 'POST',
  path: '/retention/preview',
  summary: 'What a policy would keep and why, by session, those that lose most first; changes nothing',
  query: PageQuery,
  body: PreviewBody.extend({
    /** Also works out the bytes, which reads the stores and so takes longer. */
    measure: z.boolean().optional(),
  }),
  response: RetentionPreview,
} satisfies Endpoint;

export const CheckpointVerdict = z.object({
  id: Id,
  number: z.number(),
  prompt: z.string(),
  startedAtMs: z.number(),
  verdict: Verdict,
});
export type CheckpointVerdict = z.infer<typeof CheckpointVerdict>;

export const previewSessionRetention = {
  method: 'POST',
  path: '/retention/preview/:id',
  summary: "Why each of a session's checkpoints would stay or go, newest first; changes nothing",
  params: IdParams,
  query: PageQuery,
  body: PreviewBody,
  response: pageOf(CheckpointVerdict),
} satisfies Endpoint;
