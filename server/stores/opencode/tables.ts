import type Database from 'better-sqlite3';
import { z } from 'zod';
import { causeOf } from '../../domain/system-error.ts';
import type { Read } from '../support/disk.ts';
import { parseJson } from '../support/json-fields.ts';
import { SessionMetadata, type SessionRecord } from './records.ts';

export interface Row {
  id: string;
  data: string;
}

export const detailOf = (error: unknown): string =>
  error instanceof z.ZodError ? z.prettifyError(error) : causeOf(error);

/** The columns that `session` and `session_v2` share. */
export const SessionRow = z
  .object({
    id: z.string(),
    project_id: z.string(),
    parent_id: z.string().nullable(),
    directory: z.string(),
    title: z.string().nullable(),
    version: z.string(),
    time_created: z.number(),
    time_updated: z.number(),
    time_archived: z.number().nullable(),
    metadata: z.string().catch(''),
    reverted_from: z.string().nullable().catch(null),
  })
  .transform(
    (row): SessionRecord => ({
      id: row.id,
      projectId: row.project_id,
      parentId: row.parent_id,
      directory: row.directory,
      title: row.title ?? '',
      version: row.version,
      revertedFrom: row.reverted_from,
      createdAtMs: row.time_created,
      updatedAtMs: row.time_updated,
      archived: Boolean(row.time_archived),
      copy: SessionMetadata.parse(parseJson(row.metadata))?.rewindow,
    }),
  );

/** An open database. Only the tables of conversations are ever named: others hold credentials, or are huge. */
export class Tables {
  readonly names: Set<string>;
  readonly #statements = new Map<string, Database.Statement<string[]>>();

  constructor(
    readonly file: string,
    readonly database: Database.Database,
  ) {
    const rows = this.all<{ name: string }>("select name from sqlite_master where type = 'table'");
    this.names = new Set(rows.map(({ name }) => name));
  }

  get hasV1(): boolean {
    return ['session', 'message', 'part'].every((name) => this.names.has(name));
  }

  get hasV2(): boolean {
    return ['session_v2', 'session_message'].every((name) => this.names.has(name));
  }

  /** Each query is its own short transaction, so the agent's checkpoints are never held up. */
  all<Result>(sql: string, ...keys: string[]): Result[] {
    const statement = this.#statements.get(sql) ?? this.database.prepare<string[]>(sql);
    this.#statements.set(sql, statement);
    return statement.all(...keys) as Result[];
  }

  /** What `SessionRow` needs. Older releases have no metadata. */
  sessionColumns(table: 'session' | 'session_v2'): string {
    const hasMetadata = this.all("select 1 from pragma_table_info(?) where name = 'metadata'", table).length > 0;
    return `id, project_id, parent_id, directory, title, version, time_created, time_updated, time_archived,
      ${hasMetadata ? '' : 'null as'} metadata,
      case when json_valid(revert) then revert ->> 'messageID' end as reverted_from`;
  }

  parse<Value>(schema: z.ZodType<Value>, { id, data }: Row): Read<Value> {
    try {
      return { state: 'ok', value: schema.parse(JSON.parse(data)) };
    } catch (error) {
      const detail = `Row ${id}: ${detailOf(error)}`;
      return { state: 'failed', problem: { code: 'bad-record', file: this.file, detail } };
    }
  }
}
