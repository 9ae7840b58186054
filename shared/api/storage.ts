import { z } from 'zod';
import { AgentSetting, FileChange, Id, LocalText, Session, UsageCategory } from '../model.ts';
import { KeepReason } from '../reasons.ts';
import { type Endpoint, PageQuery, pageOf } from './endpoint.ts';

export const StorageSettings = z.object({
  /** Null gives no warning. */
  warnAboveBytes: z.number().int().min(1).nullable(),
});
export type StorageSettings = z.infer<typeof StorageSettings>;

export const CategoryBytes = z.record(UsageCategory, z.number());
export type CategoryBytes = z.infer<typeof CategoryBytes>;

/** One agent's whole folder, which several sources can share. */
export const AgentUsage = z.object({
  id: Id,
  name: z.string(),
  root: z.string(),
  sources: z.array(z.string()),
  totalBytes: z.number(),
  categories: CategoryBytes,
  /** Files and folders that could not be measured, and so are not in the total. */
  unreadableCount: z.number(),
});
export type AgentUsage = z.infer<typeof AgentUsage>;

export const StorageSummary = StorageSettings.extend({
  /** Null until the first measurement ends. */
  measuredAtMs: z.number().nullable(),
  /** The agents' folders, the vault and the trash. */
  totalBytes: z.number(),
  /** What a cleanup of deleted sessions and unreferenced data would free. */
  reclaimableBytes: z.number(),
  /** Checkpoint data of other sessions that the user could choose to clean. */
  optionalBytes: z.number(),
  vaultBytes: z.number(),
  trashBytes: z.number(),
  agents: z.array(AgentUsage),
});
export type StorageSummary = z.infer<typeof StorageSummary>;

export const getStorage = {
  method: 'GET',
  path: '/storage',
  summary: "The size of each agent's folder by category, and what could be freed",
  response: StorageSummary,
} satisfies Endpoint;

export const putStorageSettings = {
  method: 'PUT',
  path: '/storage/settings',
  summary: 'Sets the total above which the dashboard warns',
  body: StorageSettings,
  response: StorageSettings,
} satisfies Endpoint;

/** Stands for the workspace of a session that names none. */
export const NO_WORKSPACE = 'none';

/** Each id narrows the one before it. With none, it is everything that was measured. */
export const UsagePlace = z.object({
  agent: Id.optional(),
  workspace: Id.optional(),
  session: Id.optional(),
  file: Id.optional(),
});
export type UsagePlace = z.infer<typeof UsagePlace>;

export const UsagePart = z.object({
  key: z.string(),
  /** `shared` is held by several sessions. `folder` belongs to none. `category` is part of one session. */
  kind: z.enum(['agent', 'workspace', 'session', 'shared', 'folder', 'category', 'file', 'version', 'vault', 'trash']),
  /** Empty where nothing names it. */
  name: z.string(),
  sizeBytes: z.number(),
  /** Files in the store; for a `file`, its versions. */
  fileCount: z.number(),
  source: z.string().optional(),
  category: UsageCategory.optional(),
  writtenAtMs: z.number().optional(),
  /** `GET /storage/copy` can show it. */
  viewable: z.boolean().optional(),
  /** Where it leads, if it has parts of its own. */
  opens: UsagePlace.optional(),
});
export type UsagePart = z.infer<typeof UsagePart>;

export const BreakdownQuery = PageQuery.extend({ ...UsagePlace.shape, category: UsageCategory.optional() });
export type BreakdownQuery = z.infer<typeof BreakdownQuery>;

export const Breakdown = pageOf(
  UsagePart.extend({
    /** The largest of its own parts, for an agent or a workspace. */
    parts: z.array(UsagePart),
  }),
).extend({
  /** From the agent down to this place. */
  trail: z.array(UsagePart),
  totalBytes: z.number(),
});
export type Breakdown = z.infer<typeof Breakdown>;

export const getBreakdown = {
  method: 'GET',
  path: '/storage/breakdown',
  summary: 'What fills an agent, a workspace, a session or a file, largest first',
  query: BreakdownQuery,
  response: Breakdown,
} satisfies Endpoint;

export const CopyQuery = z.object({
  session: Id,
  file: Id,
  /** The newest when left out. */
  version: Id.optional(),
});
export type CopyQuery = z.infer<typeof CopyQuery>;

export const getStoredCopy = {
  method: 'GET',
  path: '/storage/copy',
  summary: 'One stored version against the one before it, also where no checkpoint names it any more',
  query: CopyQuery,
  response: FileChange,
} satisfies Endpoint;

export const SessionUsage = Session.pick({
  id: true,
  source: true,
  title: true,
  workspace: true,
  state: true,
  deletedBecause: true,
  running: true,
  updatedAtMs: true,
  checkpointCount: true,
  pinnedCount: true,
}).extend({
  /** Where the breakdown has it. */
  place: UsagePlace,
  /** All that it alone holds, its conversation included. */
  ownBytes: z.number(),
  /** The checkpoint data within `ownBytes`. */
  checkpointBytes: z.number(),
  /** What it holds together with other sessions. */
  sharedBytes: z.number(),
});
export type SessionUsage = z.infer<typeof SessionUsage>;

export const UsageSort = z.enum(['checkpointBytes', 'ownBytes', 'sharedBytes', 'updatedAtMs', 'title']);
export type UsageSort = z.infer<typeof UsageSort>;

export const SessionUsageQuery = PageQuery.extend({
  agent: Id.optional(),
  workspace: Id.optional(),
  /** Only sessions last active on or before this local day. */
  day: z.iso.date().optional(),
  sort: UsageSort.default('checkpointBytes'),
  order: z.enum(['asc', 'desc']).default('desc'),
});
export type SessionUsageQuery = z.infer<typeof SessionUsageQuery>;

export const listSessionUsage = {
  method: 'GET',
  path: '/storage/sessions',
  summary: 'Sessions with the bytes that each alone holds',
  query: SessionUsageQuery,
  response: pageOf(SessionUsage),
} satisfies Endpoint;

export const DeletedSession = SessionUsage.extend({ freedBytes: z.number(), keptBecause: z.array(KeepReason) });
export type DeletedSession = z.infer<typeof DeletedSession>;

export const UnreferencedData = z.object({ source: z.string(), label: LocalText.optional(), freedBytes: z.number() });
export type UnreferencedData = z.infer<typeof UnreferencedData>;

export const Reclaimable = pageOf(DeletedSession).extend({
  sessionCount: z.number(),
  /** Freed only when all the deleted sessions that share it go together. */
  jointBytes: z.number(),
  unreferenced: z.array(UnreferencedData),
});
export type Reclaimable = z.infer<typeof Reclaimable>;

export const getReclaimable = {
  method: 'GET',
  path: '/storage/reclaimable',
  summary: 'Deleted sessions and unreferenced data, with what cleaning each would free',
  query: PageQuery,
  response: Reclaimable,
} satisfies Endpoint;

export const StorageDay = z.object({
  day: z.iso.date(),
  /** By agent's name, with `vault` and `trash` for our own data. */
  bytes: z.record(z.string(), z.number()),
  /** From before the first measurement: the files that are here now, by their dates. */
  estimated: z.boolean(),
});
export type StorageDay = z.infer<typeof StorageDay>;

export const listStorageHistory = {
  method: 'GET',
  path: '/storage/history',
  summary: 'The totals of each day, oldest first',
  query: PageQuery,
  response: pageOf(StorageDay),
} satisfies Endpoint;

export const StoreSettings = z.object({
  storeId: Id,
  source: z.string(),
  root: z.string(),
  settings: z.array(AgentSetting),
  /** Why the agent's file cannot be understood, in English. */
  failure: z.string().nullable(),
});
export type StoreSettings = z.infer<typeof StoreSettings>;

export const listAgentSettings = {
  method: 'GET',
  path: '/agent-settings',
  summary: "The agents' own retention settings; a plan of kind agent-settings changes them",
  response: pageOf(StoreSettings),
} satisfies Endpoint;
