import { z } from 'zod';
import { Id, Problem, SourceInfo } from '../model.ts';
import { type Endpoint, PageQuery, pageOf } from './endpoint.ts';

export const Progress = z.object({ done: z.number(), total: z.number() });
export type Progress = z.infer<typeof Progress>;

/** Of work that nobody was waiting for. */
export const Failure = z.object({ atMs: z.number(), during: z.string(), message: z.string() });
export type Failure = z.infer<typeof Failure>;

export const Status = z.object({
  indexing: z.boolean(),
  /** Sessions scanned so far, while indexing. */
  progress: Progress.nullable(),
  /** Of the plan that is being applied. */
  applying: Progress.nullable(),
  /** Line counts are still being worked out in idle time. */
  resolving: z.boolean(),
  sessionCount: z.number(),
  checkpointCount: z.number(),
  problemCount: z.number(),
  demo: z.boolean(),
  version: z.string(),
  dataDir: z.string(),
  logFile: z.string(),
  /** Since the server started, newest first. */
  failures: z.array(Failure),
  /** The home folders that are searched, so that paths can be shown with `~`. */
  homes: z.array(z.string()),
});
export type Status = z.infer<typeof Status>;

export const getStatus = {
  method: 'GET',
  path: '/status',
  summary: 'Whether the index reflects the disk, and what it holds',
  response: Status,
} satisfies Endpoint;

export const rescan = {
  method: 'POST',
  path: '/rescan',
  summary: 'Reads the stores again, and answers once the index reflects the disk',
  /** False leaves out the walk that the storage figures need. */
  query: z.object({ storage: z.stringbool().optional() }),
  response: Status,
} satisfies Endpoint;

export const StoreSummary = z.object({
  id: Id,
  source: z.string(),
  root: z.string(),
  /** `missing` is a place where we looked. `partial` could not be listed in full, so nothing in it is called deleted. */
  health: z.enum(['ok', 'problems', 'partial', 'missing']),
  sessionCount: z.number(),
  problemCount: z.number(),
});
export type StoreSummary = z.infer<typeof StoreSummary>;

export const listStores = {
  method: 'GET',
  path: '/stores',
  summary: 'Every place where a store was looked for, and what each source supports',
  response: pageOf(StoreSummary).extend({ sources: z.array(SourceInfo) }),
} satisfies Endpoint;

export const ListedProblem = Problem.extend({ storeId: Id, sessionId: Id.nullable() });
export type ListedProblem = z.infer<typeof ListedProblem>;

export const listProblems = {
  method: 'GET',
  path: '/problems',
  summary: 'Damage found in the stores, with the file and the cause',
  query: PageQuery.extend({ storeId: Id.optional(), sessionId: Id.optional() }),
  response: pageOf(ListedProblem),
} satisfies Endpoint;

export const startDemo = {
  method: 'POST',
  path: '/demo',
  summary: 'Serves the sample home on another port, for as long as this server runs',
  response: z.object({ url: z.string() }),
} satisfies Endpoint;

/** Sent as JSON on `GET /api/events`. An event only says what to fetch again. */
export const ServerEvent = z.discriminatedUnion('topic', [
  z.object({ topic: z.literal('status') }),
  /** Sessions or checkpoints changed: those of `sessionIds`, or any when it is left out. */
  z.object({ topic: z.literal('history'), sessionIds: z.array(Id).optional() }),
  z.object({ topic: z.literal('storage') }),
  z.object({ topic: z.literal('settings') }),
  /** An operation, a pin or an undo has ended. */
  z.object({ topic: z.literal('operations') }),
  z.object({ topic: z.literal('progress'), planId: Id, progress: Progress }),
]);
export type ServerEvent = z.infer<typeof ServerEvent>;
