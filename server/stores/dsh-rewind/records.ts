import { join } from 'node:path';
import Database from 'better-sqlite3';
import { z } from 'zod';
import type { Problem } from '../../../shared/model.ts';
import { causeOf } from '../../domain/system-error.ts';
import { isObjectId } from '../../git/objects.ts';
import { NEWER_PLUGIN, optionPath, PLUGIN_DATA } from '../dsh/home.ts';
import { cachedByStamp } from '../dsh/store-files.ts';
import type { Store } from '../store.ts';
import { type Read, readJson } from '../support/disk.ts';
import { StampedCache, stampOf } from '../support/file-stamps.ts';
import { parseJson } from '../support/json-fields.ts';
import { digestOf } from '../support/survey.ts';

export const DATABASE_OPTION = 'rewindDatabase';
const KNOWN_VERSIONS = [1, 2];

export const isCopyRef = (name: string) => /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(name);

const Config = z.looseObject({
  snapshotDir: z.string().optional(),
  maxSnapshots: z.number().optional(),
  excludeGlobs: z.array(z.string()).optional(),
  autoCheckpoint: z.looseObject({ enabled: z.boolean().optional(), intervalMinutes: z.number().optional() }).optional(),
});

const Row = z.object({
  sessionId: z.string().min(1),
  cwd: z.string(),
  time: z.number(),
  seq: z.number(),
  turn: z.int().nonnegative(),
  step: z.number(),
  stepEndSeq: z.number().nullish(),
  /** Version 1 has none. */
  kind: z.string().nullish(),
  note: z.string().nullish(),
  provider: z.enum(['git', 'copy']),
  ref: z.string(),
  tree: z.string().nullish(),
  config: Config.nullish(),
});

export interface RewindRecord extends z.infer<typeof Row> {
  key: string;
  /** It is in the SQLite backend, which is only ever read. */
  inDatabase: boolean;
}

interface Table {
  records: RewindRecord[];
  problems: Problem[];
}

export interface SessionRecords {
  /** Oldest first. */
  records: RewindRecord[];
  digest: string;
}

export interface Records {
  /** `partial` when a whole table could not be read. */
  state: 'ok' | 'missing' | 'partial';
  bySession: Map<string, SessionRecords>;
  /** Why some records may be missing from `bySession`. */
  problems: Problem[];
}

const TableFile = z.looseObject({
  unit: z.looseObject({ version: z.number() }),
  tables: z.looseObject({ checkpoints: z.record(z.string(), z.unknown()).default({}) }),
});

export function tableFile(root: string): string {
  return join(root, PLUGIN_DATA.rewindTable);
}

function namesItsSnapshotSafely({ provider, ref, tree }: z.infer<typeof Row>): boolean {
  return provider === 'copy' ? isCopyRef(ref) : isObjectId(ref) && isObjectId(tree ?? ref);
}

function parseTable(file: string, version: unknown, rows: [string, unknown][], inDatabase: boolean): Read<Table> {
  if (!KNOWN_VERSIONS.includes(Number(version))) {
    return {
      state: 'failed',
      problem: { code: 'unknown-format', file, detail: NEWER_PLUGIN },
    };
  }
  const table: Table = { records: [], problems: [] };
  for (const [key, value] of rows) {
    const { data, error } = Row.safeParse(value);
    const [issue] = error?.issues ?? [];
    if (!data) {
      const detail = `Record ${key}: ${issue?.path.join('.') || 'its value'}: ${issue?.message}`;
      table.problems.push({ code: 'bad-record', file, detail });
    } else if (namesItsSnapshotSafely(data)) table.records.push({ ...data, key, inDatabase });
    else
      table.problems.push({ code: 'unsafe-name', file, detail: `Record ${key} does not name a snapshot by its id.` });
  }
  return { state: 'ok', value: table };
}

const readJsonTable = cachedByStamp((file): Read<Table> => {
  const read = readJson(file, TableFile);
  if (read.state !== 'ok') return read;
  return parseTable(file, read.value.unit.version, Object.entries(read.value.tables.checkpoints), false);
});

/** Other plugins keep their tables in the same database, so only these two are named. */
function readDatabase(file: string): Read<Table> {
  let database: Database.Database | undefined;
  try {
    database = new Database(file, { readonly: true, fileMustExist: true, timeout: 2000 });
    const version = database.prepare("select version from units where name = 'checkpoints'").pluck().get();
    const rows = database.prepare<[], [string, string]>('select key, value from u_checkpoints_checkpoints').raw().all();
    return parseTable(
      file,
      version,
      rows.map(([key, value]) => [key, parseJson(value)]),
      true,
    );
  } catch (error) {
    const detail = `It is set as the SQLite database of dsh-checkpoint-rewind, but cannot be read as one: ${causeOf(error)}`;
    return { state: 'failed', problem: { code: 'cannot-read', file, detail } };
  } finally {
    database?.close();
  }
}

function joinTables(reads: Read<Table>[]): Records {
  const tables = reads.flatMap((read) => (read.state === 'ok' ? read.value : []));
  const failures = reads.flatMap((read) => (read.state === 'failed' ? read.problem : []));
  const grouped = new Map<string, RewindRecord[]>();
  for (const record of new Map(tables.flatMap(({ records }) => records.map((each) => [each.key, each]))).values()) {
    const records = grouped.get(record.sessionId) ?? [];
    grouped.set(record.sessionId, records);
    records.push(record);
  }
  const bySession = new Map<string, SessionRecords>();
  for (const [id, records] of grouped) {
    records.sort((a, b) => a.time - b.time || a.seq - b.seq);
    bySession.set(id, { records, digest: digestOf(records) });
  }
  const state = failures.length > 0 ? 'partial' : tables.length > 0 ? 'ok' : 'missing';
  return { state, bySession, problems: [...failures, ...tables.flatMap(({ problems }) => problems)] };
}

const joined = new StampedCache<Records>(16);

/** A switch of backend leaves the JSON file behind. Its records still stand for real snapshots, so both are read. */
export function readRecords(store: Store): Records {
  const [json, database] = [tableFile(store.root), optionPath(store, DATABASE_OPTION)];
  const read = () => joinTables([readJsonTable(json), ...(database ? [readDatabase(database)] : [])]);
  return joined.get(`${json}\0${database}`, read, stampOf(json, ...(database ? [database, `${database}-wal`] : [])));
}

export function recordsOf({ bySession }: Records, sessionId: string): RewindRecord[] {
  return bySession.get(sessionId)?.records ?? [];
}
