import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Operation, OperationKind, PlanRequest, Skipped, Step, Subject } from '../../shared/api/plans.ts';
import type { FileChange } from '../../shared/model.ts';
import type { DiskChange } from '../files/disk-change.ts';
import type { Standing } from '../stores/parts.ts';
import type { ScannedSession, ScannedTurn } from '../stores/store.ts';

// state.db is the user's own data. Its ids are made from the store and the agent's own ids, never from index rows.

const flag = () => integer({ mode: 'boolean' }).notNull().default(false);
const json = <Value>() => text({ mode: 'json' }).$type<Value>();

export const settings = sqliteTable('settings', {
  key: text().primaryKey(),
  value: text({ mode: 'json' }).notNull(),
});

/** A turn whose sides are in the vault, because it was pinned or because a restore touched it. Paths are local. */
export const savedTurns = sqliteTable(
  'saved_turns',
  {
    checkpointId: text().primaryKey(),
    sessionId: text().notNull(),
    source: text().notNull(),
    root: text().notNull(),
    sessionNativeId: text().notNull(),
    session: json<ScannedSession>().notNull(),
    turn: json<ScannedTurn>().notNull(),
    files: json<FileChange[]>().notNull(),
    savedAtMs: integer().notNull(),
    /** Of the turn as it was scanned then. Another digest means that the agent has added to it. */
    digest: integer().notNull(),
    /** A restore touched it, so it stays whether or not it is pinned. */
    restored: flag(),
  },
  (table) => [index('saved_turns_by_session').on(table.sessionId)],
);

export const pins = sqliteTable(
  'pins',
  {
    checkpointId: text()
      .primaryKey()
      .references(() => savedTurns.checkpointId),
    sessionId: text().notNull(),
    name: text().notNull().default(''),
    note: text().notNull().default(''),
    createdAtMs: integer().notNull(),
  },
  (table) => [index('pins_by_session').on(table.sessionId)],
);

/** Turns that the user has unpinned, which no rule pins again. */
export const declinedPins = sqliteTable('declined_pins', {
  checkpointId: text().primaryKey(),
});

/** Keep and undo, for stores that have no status of their own. */
export const standings = sqliteTable(
  'standings',
  {
    checkpointId: text().primaryKey(),
    sessionId: text().notNull(),
    standing: json<Standing>().notNull(),
  },
  (table) => [index('standings_by_session').on(table.sessionId)],
);

export const localTitles = sqliteTable('local_titles', {
  sessionId: text().primaryKey(),
  title: text().notNull(),
});

/** One measurement a day; a later one replaces that day's. */
export const storageHistory = sqliteTable('storage_history', {
  day: text().primaryKey(),
  /** By agent, with `vault` and `trash` for our own data. */
  bytes: json<Record<string, number>>().notNull(),
});

export interface Swap<Value> {
  from: Value;
  to: Value;
}

export type PinFields = Pick<typeof pins.$inferSelect, 'name' | 'note' | 'createdAtMs'>;

/** What an operation changed about one turn. */
export interface TurnChange {
  checkpointId: string;
  sessionId: string;
  /** Where the agent keeps its own record of the turn. The standing and the flag are then written there. */
  record?: { storeId: string; sessionId: string; turnId: string };
  standing?: Swap<Standing>;
  pin?: Swap<PinFields | null>;
  /** The agent's own pin flag. */
  flag?: Swap<boolean>;
}

export const operations = sqliteTable('operations', {
  position: integer().primaryKey({ autoIncrement: true }),
  id: text().notNull().unique(),
  planId: text().unique(),
  kind: text().$type<OperationKind>().notNull(),
  /** How it is carried out, and so how it is recovered and undone. */
  method: text().$type<'edit' | 'removal' | 'put-back' | 'empty-trash'>().notNull(),
  subject: json<Subject>().notNull(),
  state: text().$type<Operation['state']>().notNull(),
  failure: text(),
  startedAtMs: integer().notNull(),
  automatic: flag(),
  undoes: text(),
  reverses: flag(),
  undoneBy: text(),
  final: flag(),
  counts: json<Operation['counts']>().notNull().default({}),
  skippedCount: integer().notNull().default(0),
  sizeBytes: integer().notNull().default(0),
  /** For a removal and for emptying the trash, which may have to be run again. */
  request: json<PlanRequest>(),
  // The long columns come last, so that a list does not read through them.
  turns: json<TurnChange[]>().notNull().default([]),
  skipped: json<Skipped[]>().notNull().default([]),
  steps: json<Step[]>().notNull().default([]),
});

/** What an operation is about to do on disk, a batch a row. A row is durable before its first change is made. */
export const journal = sqliteTable(
  'journal',
  {
    position: integer().primaryKey({ autoIncrement: true }),
    operationId: text()
      .notNull()
      .references(() => operations.id),
    /** The stores whose locks the changes need. */
    storeIds: json<string[]>().notNull(),
    /** The vault objects that they need. */
    contentIds: json<string[]>().notNull(),
    changes: json<DiskChange[]>().notNull(),
  },
  (table) => [index('journal_by_operation').on(table.operationId)],
);

export type OperationRow = typeof operations.$inferSelect;
export type SavedTurn = typeof savedTurns.$inferSelect;
