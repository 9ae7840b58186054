import { asc, eq, sql } from 'drizzle-orm';
import type { Problem } from '../../shared/model.ts';
import type { IndexDb } from './index-db.ts';
import { problems } from './index-schema.ts';

export interface Finder {
  foundBy: string;
  storeId: string;
  sessionId: string | null;
}

export function problemOf(row: Pick<typeof problems.$inferSelect, 'code' | 'file' | 'line' | 'detail'>): Problem {
  return { code: row.code, file: row.file, detail: row.detail, ...(row.line !== null && { line: row.line }) };
}

export class ProblemRows {
  private readonly clear;
  private readonly read;

  constructor(private readonly index: IndexDb) {
    this.clear = index
      .delete(problems)
      .where(eq(problems.foundBy, sql.placeholder('foundBy')))
      .prepare();
    this.read = index
      .select()
      .from(problems)
      .where(eq(problems.foundBy, sql.placeholder('foundBy')))
      .orderBy(asc(problems.id))
      .prepare();
  }

  foundBy(id: string): Problem[] {
    return this.read.all({ foundBy: id }).map(problemOf);
  }

  replace(finder: Finder, found: readonly Problem[]): void {
    this.clear.run({ foundBy: finder.foundBy });
    for (const problem of found) {
      this.index
        .insert(problems)
        .values({ ...finder, ...problem })
        .run();
    }
  }
}
