import { index, integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';

// The vault's part of state.db. The JSON is checked against `saved-turn.ts` whenever it is read.

export const savedTurns = sqliteTable(
  'saved_turns',
  {
    checkpointId: text().notNull(),
    /** The operation whose plan these files were in. Empty for a pin's copy, which has all of the turn's files. */
    operationId: text().notNull(),
    sessionId: text().notNull(),
    version: integer().notNull(),
    savedAtMs: integer().notNull(),
    digest: integer().notNull(),
    /** Apart from the rest, so that a row which cannot be read still holds its objects. */
    contentIds: text({ mode: 'json' }).$type<string[]>().notNull(),
    heading: text({ mode: 'json' }).notNull(),
    changes: text({ mode: 'json' }).notNull(),
  },
  (table) => [primaryKey({ columns: [table.checkpointId, table.operationId] })],
);

export const pins = sqliteTable(
  'pins',
  {
    checkpointId: text().primaryKey(),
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

export const savedPassages = sqliteTable('saved_passages', {
  checkpointId: text().primaryKey(),
  follows: text(),
  /** The agent's own id. */
  turnId: text().notNull(),
  contentId: text().notNull(),
  files: text({ mode: 'json' }).notNull(),
});
