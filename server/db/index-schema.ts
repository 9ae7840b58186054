import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { sql } from 'drizzle-orm';
import { customType, index, integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { CheckpointStatus, Gap, SessionState } from '../../shared/model.ts';
import type { DeletedReason, ProblemCode } from '../../shared/reasons.ts';
import type { TurnFile } from '../domain/readings.ts';
import type { Standing } from '../stores/parts.ts';

// index.db holds nothing that cannot be rebuilt from the stores and state.db, and never file contents.
// The full-text table `checkpoint_text` is made by a migration of its own; its rowid is `checkpoints.key`.

const flag = () => integer({ mode: 'boolean' }).notNull().default(false);
const count = () => integer().notNull().default(0);

export const sessions = sqliteTable(
  'sessions',
  {
    id: text().primaryKey(),
    storeId: text().notNull(),
    source: text().notNull(),
    root: text().notNull(),
    nativeId: text().notNull(),
    conversationId: text().notNull(),
    /** False for files that turned out not to be a session; the row spares us reading them again. */
    visible: flag(),
    /** The adapter's SessionEntry as JSON. Null when only pins remain. */
    entry: text(),
    /** The entry's fingerprint at the last scan, with the store's settings. */
    scannedAt: text(),
    /** The adapter's ScannedSession as JSON. */
    scanned: text(),
    title: text().notNull().default(''),
    agentTitle: text(),
    workspace: text(),
    workspaceId: text(),
    state: text().$type<SessionState>().notNull().default('live'),
    deletedBecause: text().$type<DeletedReason>(),
    running: flag(),
    createdAtMs: count(),
    updatedAtMs: count(),
    expiresAtMs: integer(),
    turnAgeMs: integer(),
    keepsLast: integer(),
    countsOnlyChanges: flag(),
    forkedFromId: text(),
    /** The session that owns turns which this one shares, where the store names no parent. */
    lineageParentId: text(),
    subagentOfId: text(),
    checkpointCount: count(),
    /** More than the count, where only pins remain of the session. */
    lastNumber: count(),
    inheritedCount: count(),
    changedCount: count(),
    commandCount: count(),
    pinnedCount: count(),
  },
  (table) => [
    index('sessions_by_date').on(table.visible, table.updatedAtMs, table.checkpointCount, table.inheritedCount),
    index('sessions_by_store').on(table.storeId),
    index('sessions_by_workspace').on(table.workspaceId, table.updatedAtMs),
    index('sessions_by_conversation').on(table.conversationId),
  ],
);

export const scanCursors = sqliteTable('scan_cursors', {
  sessionId: text().primaryKey(),
  cursor: text().notNull(),
});

export const checkpoints = sqliteTable(
  'checkpoints',
  {
    /** Close to the turn's start in seconds, so that reading by key, in the full-text table too, is reading by date. */
    key: integer().primaryKey(),
    id: text().notNull().unique(),
    sessionId: text().notNull(),
    nativeId: text().notNull(),
    number: integer().notNull(),
    /** Of the whole scanned turn: a new digest means that it has to be resolved again. */
    digest: integer().notNull(),
    lineage: integer(),
    startedAtMs: integer().notNull(),
    storeStatus: text().$type<CheckpointStatus>().notNull(),
    status: text().$type<CheckpointStatus>().notNull(),
    /** The user's, where state.db has one. */
    standing: text({ mode: 'json' }).$type<Standing>(),
    /** The agent's own pin flag. */
    flagged: flag(),
    pinned: flag(),
    /** The agent has added to the turn since the pin's copy was taken. */
    outgrown: flag(),
    cleaned: flag(),
    remnant: flag(),
    /** Our own snapshots hold it, so it does not expire. */
    snapshotted: flag(),
    standIn: flag(),
    /** The store no longer has it; it is here because it is pinned. */
    vaultOnly: flag(),
    storeInherited: flag(),
    inherited: flag(),
    commandCount: count(),
    /** How many turns of the session, up to this one, name a file. */
    changeNumber: count(),
    resolved: flag(),
    incomplete: flag(),
    fileCount: count(),
    addedLines: count(),
    deletedLines: count(),
    /** The files that it changed, where these are not just the paths in `turn`. */
    paths: text({ mode: 'json' }).$type<string[]>(),
    prompt: text().notNull(),
    /** The adapter's ScannedTurn as JSON, without the prompt. */
    turn: text().notNull(),
  },
  (table) => [
    index('checkpoints_by_session').on(table.sessionId, table.number),
    index('checkpoints_by_standing').on(table.inherited, table.status, table.flagged, table.pinned),
    index('checkpoints_by_lineage').on(table.lineage).where(sql`lineage is not null`),
    index('checkpoints_unresolved').on(table.sessionId, table.number).where(sql`resolved = 0`),
  ],
);

/** Every path that a turn names, as it is on this machine. */
export const paths = sqliteTable('paths', {
  id: integer().primaryKey(),
  path: text().notNull().unique(),
});

export const checkpointPaths = sqliteTable(
  'checkpoint_paths',
  { checkpointKey: integer().notNull(), pathId: integer().notNull() },
  (table) => [
    primaryKey({ columns: [table.checkpointKey, table.pathId] }),
    index('checkpoint_paths_by_path').on(table.pathId),
  ],
);

export interface Resolution {
  files: TurnFile[];
  gaps: Gap[];
}

const packed = customType<{ data: Resolution; driverData: Buffer }>({
  dataType: () => 'blob',
  toDriver: (resolution) => deflateRawSync(JSON.stringify(resolution)),
  fromDriver: (bytes) => JSON.parse(inflateRawSync(bytes).toString()),
});

export const resolutions = sqliteTable('resolutions', {
  /** Not the table's own key: turns are resolved newest first, and falling keys leave pages half empty. */
  checkpointKey: integer().notNull().unique(),
  resolution: packed().notNull(),
});

/** Which turns can give the bytes of a content id, by its short hash. */
export const contentSources = sqliteTable(
  'content_sources',
  { checkpointKey: integer().notNull(), shortHash: integer().notNull() },
  (table) => [
    primaryKey({ columns: [table.shortHash, table.checkpointKey] }),
    index('content_sources_by_checkpoint').on(table.checkpointKey),
  ],
);

export const problems = sqliteTable(
  'problems',
  {
    id: integer().primaryKey(),
    /** The store, session or checkpoint whose reading found it; the next reading replaces it. */
    foundBy: text().notNull(),
    storeId: text().notNull(),
    sessionId: text(),
    code: text().$type<ProblemCode>().notNull(),
    file: text().notNull(),
    line: integer(),
    detail: text().notNull(),
  },
  (table) => [index('problems_by_finder').on(table.foundBy)],
);

export type SessionRow = typeof sessions.$inferSelect;
export type CheckpointRow = typeof checkpoints.$inferSelect;
