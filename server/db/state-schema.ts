import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Operation, OperationKind, PlanRequest, Skipped, Step, Subject } from '../../shared/api/plans.ts';
import type { DiskChange } from '../files/disk-change.ts';
import type { Standing } from '../stores/parts.ts';
import type { PinFields } from '../vault/vault.ts';

// state.db is the user's own data. Its ids are made from the store and the agent's own ids, never from index rows.
// The vault's tables are in `vault/tables.ts`.

const flag = () => integer({ mode: 'boolean' }).notNull().default(false);
const json = <Value>() => text({ mode: 'json' }).$type<Value>();

export const settings = sqliteTable('settings', {
  key: text().primaryKey(),
  value: text({ mode: 'json' }).notNull(),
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

/** Turns that the user took back from automatic retention, which it then leaves alone. */
export const sparedTurns = sqliteTable('spared_turns', {
  checkpointId: text().primaryKey(),
});

export const localTitles = sqliteTable('local_titles', {
  sessionId: text().primaryKey(),
  title: text().notNull(),
});

/** What the user has written of an attempt, by its first turn. */
export const attemptNotes = sqliteTable('attempt_notes', {
  checkpointId: text().primaryKey(),
  note: text().notNull(),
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
  /** When the user moved what it holds in the vault to the trash. */
  releasedAtMs: integer(),
  /** A restore that went ahead although it was known to be a guess or incomplete. */
  partial: flag(),
  /** It was rolled back at the next start, and what doing it again needs was kept. */
  recovered: flag(),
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
