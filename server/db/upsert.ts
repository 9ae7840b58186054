import { getTableColumns, sql } from 'drizzle-orm';
import type { BetterSQLite3Database } from 'drizzle-orm/better-sqlite3';
import { toSnakeCase } from 'drizzle-orm/casing';
import type { SQLiteColumn, SQLiteTable } from 'drizzle-orm/sqlite-core';

/** Prepares, once, a statement that writes a row or replaces the one with its key. It leaves the `spared` columns alone. */
export function upsertInto<Table extends SQLiteTable, Spared extends keyof Table['$inferSelect'] = never>(
  db: BetterSQLite3Database,
  table: Table,
  key: SQLiteColumn[],
  spared: Spared[] = [],
): (row: Omit<Table['$inferSelect'], Spared>) => void {
  const names = Object.keys(getTableColumns(table)).filter((name) => !spared.some((each) => each === name));
  const values = Object.fromEntries(names.map((name) => [name, sql.placeholder(name)]));
  const set = Object.fromEntries(names.map((name) => [name, sql`excluded.${sql.identifier(toSnakeCase(name))}`]));
  const statement = db.insert<SQLiteTable>(table).values(values).onConflictDoUpdate({ target: key, set }).prepare();
  return (row) => void statement.run(row);
}
