import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { FileChange } from '../../shared/model.ts';
import type { ScannedSession, ScannedTurn, Standing } from '../stores/store.ts';

// state.db is the user's own data. Its ids are made from the store and the agent's own ids, never from index rows.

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
    session: text({ mode: 'json' }).$type<ScannedSession>().notNull(),
    turn: text({ mode: 'json' }).$type<ScannedTurn>().notNull(),
    files: text({ mode: 'json' }).$type<FileChange[]>().notNull(),
    savedAtMs: integer().notNull(),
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

/** Keep and undo, for stores that have no status of their own. */
export const standings = sqliteTable(
  'standings',
  {
    checkpointId: text().primaryKey(),
    sessionId: text().notNull(),
    standing: text({ mode: 'json' }).$type<Standing>().notNull(),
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
  bytes: text({ mode: 'json' }).$type<Record<string, number>>().notNull(),
});

export type SavedTurn = typeof savedTurns.$inferSelect;
