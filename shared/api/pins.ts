import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { Id, Session } from '../model.ts';
import { type Endpoint, IdParams, PageQuery, pageOf } from './endpoint.ts';
import { ListedCheckpoint } from './history.ts';
import { Outcome } from './plans.ts';

/** The `planId` of the progress events that pinning sends. */
export const PINNING = 'pinning';

const Copying = z.object({
  /** The vault is not encrypted. Content that the agent had encrypted gets 409 unless this is `copy` or `skip`. */
  encrypted: z.enum(['copy', 'ask', 'skip']).optional(),
});

export const PinRequest = Copying.extend({
  name: z.string().trim().max(LIMITS.nameChars).optional(),
  note: z.string().trim().max(LIMITS.noteChars).optional(),
});
export type PinRequest = z.infer<typeof PinRequest>;

export const PinResult = z.object({
  /** Checkpoints that the vault now has, whether or not it had them before. */
  pinnedCount: z.number(),
  /** Their files with a side that could no longer be read. */
  lostFileCount: z.number(),
  /** Their files that the agent had encrypted, and that the vault holds in the clear. */
  decryptedFileCount: z.number(),
  /** Checkpoints left unpinned because of `encrypted: "skip"`. */
  skippedCount: z.number(),
  /** The agent has a pin flag of its own, and it could not be set. */
  flagFailed: z.boolean(),
  /** Null when everything was pinned already. */
  outcome: Outcome.nullable(),
});
export type PinResult = z.infer<typeof PinResult>;

export const UnpinResult = z.object({ outcome: Outcome.nullable() });
export type UnpinResult = z.infer<typeof UnpinResult>;

export const Pin = ListedCheckpoint.extend({
  name: z.string(),
  note: z.string(),
  lostFileCount: z.number(),
  /** The agent no longer has it. */
  onlyCopy: z.boolean(),
  /** Its conversation was gone before it could be copied, so it cannot be continued. */
  lacksConversation: z.boolean(),
});
export type Pin = z.infer<typeof Pin>;

export const pinCheckpoint = {
  method: 'PUT',
  path: '/checkpoints/:id/pin',
  summary: 'Copies a checkpoint to the vault, and answers once the copy is durable',
  params: IdParams,
  body: PinRequest.nullish(),
  response: PinResult,
} satisfies Endpoint;

export const unpinCheckpoint = {
  method: 'DELETE',
  path: '/checkpoints/:id/pin',
  summary: 'Unpins a checkpoint; its copy stays until the trash is emptied',
  params: IdParams,
  response: UnpinResult,
} satisfies Endpoint;

export const pinSession = {
  ...pinCheckpoint,
  path: '/sessions/:id/pin',
  summary: 'Pins every checkpoint that a session has now; a name or note goes to those that have none',
} satisfies Endpoint;

export const unpinSession = {
  ...unpinCheckpoint,
  path: '/sessions/:id/pin',
  summary: 'Unpins every checkpoint of a session',
} satisfies Endpoint;

export const PinQuery = PageQuery.extend({ checkpointId: Id.optional() });
export type PinQuery = z.infer<typeof PinQuery>;

export const listPins = {
  method: 'GET',
  path: '/pins',
  summary: "Checkpoints pinned here or by an agent's own flag, by session",
  query: PinQuery,
  response: pageOf(Pin),
} satisfies Endpoint;

export const pinCheckpoints = {
  method: 'PUT',
  path: '/pins',
  summary: 'Pins several checkpoints as one operation',
  body: PinRequest.extend({ checkpointIds: z.array(Id).min(1) }),
  response: PinResult,
} satisfies Endpoint;

export const putSessionTitle = {
  method: 'PUT',
  path: '/sessions/:id/title',
  summary: "Gives a session a title in Rewindow only; an empty one brings back the agent's",
  params: IdParams,
  body: z.object({ title: z.string().trim().max(LIMITS.nameChars) }),
  response: Session,
} satisfies Endpoint;

export const ExpiringSession = ListedCheckpoint.shape.session.extend({
  /** Those that change a file, are not in the vault, and are about to go. */
  checkpointCount: z.number(),
  /** For the first of them. */
  expiresAtMs: z.number().nullable(),
  expiresInTurns: z.number().nullable(),
});
export type ExpiringSession = z.infer<typeof ExpiringSession>;

export const listExpiring = {
  method: 'GET',
  path: '/expiring',
  summary: 'Sessions with checkpoints that their agent is about to drop, the most urgent first',
  query: PageQuery,
  response: pageOf(ExpiringSession),
} satisfies Endpoint;

export const pinExpiring = {
  method: 'PUT',
  path: '/expiring/pin',
  summary: 'Pins every checkpoint that is about to be dropped, or those of some sessions',
  body: PinRequest.extend({ sessionIds: z.array(Id).optional() }).nullish(),
  response: PinResult,
} satisfies Endpoint;

export const KeepRules = z.object({
  /** Every checkpoint of these workspaces is pinned as it appears. */
  workspaces: z.array(z.string().min(1)),
});
export type KeepRules = z.infer<typeof KeepRules>;

export const getKeepRules = {
  method: 'GET',
  path: '/keep-rules',
  summary: 'The workspaces whose checkpoints are pinned automatically',
  response: KeepRules,
} satisfies Endpoint;

export const putKeepRules = {
  ...getKeepRules,
  method: 'PUT',
  summary: 'Chooses the workspaces whose checkpoints are pinned automatically',
  body: KeepRules,
} satisfies Endpoint;
