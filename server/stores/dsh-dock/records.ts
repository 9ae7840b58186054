import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import type { Problem } from '../../../shared/model.ts';
import { NEWER_PLUGIN } from '../dsh/home.ts';
import { cachedByStamp, entriesOf, mayBeFolder, readRegularFile } from '../dsh/store-files.ts';
import { type Read, readJson } from '../support/disk.ts';
import { dockPaths, isTemporaryName, sessionKey } from './layout.ts';

const Entry = z.object({
  path: z.string(),
  existedBefore: z.boolean(),
  beforeSha: z.string().nullish(),
  beforeMode: z.number().nullish(),
  existedAfter: z.boolean().nullish(),
  afterSha: z.string().nullish(),
  afterMode: z.number().nullish(),
  afterStored: z.boolean().nullish(),
  oversized: z.boolean().nullish(),
  contentRemoved: z.boolean().nullish(),
  renamedFrom: z.string().nullish(),
  origin: z.string().nullish(),
});
export type DockEntry = z.infer<typeof Entry>;

const DockRecord = z.object({
  version: z.literal([1, 2]),
  sessionId: z.string(),
  turn: z.int().nonnegative(),
  cwd: z.string(),
  time: z.number(),
  sealedAt: z.number().nullish(),
  prompt: z.string().nullish(),
  status: z.enum(['open', 'sealed', 'kept', 'undone']),
  undoneFrom: z.string().nullish(),
  revertBatch: z.string().nullish(),
  pinned: z.boolean().nullish(),
  recovered: z.boolean().nullish(),
  contentRemoved: z.boolean().nullish(),
  commit: z.string().nullish(),
  files: z.array(Entry),
});
export type DockRecord = z.infer<typeof DockRecord>;

export interface StoredRecord {
  file: string;
  record: DockRecord;
}

export interface RecordFolder {
  folder: string;
  /** By turn. */
  records: StoredRecord[];
  /** Records that could not be read, and so may name any blob. */
  unreadable: Problem[];
  /** What is not, or is no longer, a record to the plugin. */
  strays: string[];
  temporary: string[];
}

export const readRecord = cachedByStamp((file): Read<DockRecord> => {
  const read = readJson(file, DockRecord);
  if (read.state === 'failed' && read.problem.detail.startsWith('version:')) {
    return {
      state: 'failed',
      problem: { code: 'unknown-format', file, detail: NEWER_PLUGIN },
    };
  }
  if (read.state !== 'ok') return read;
  const { sessionId, turn } = read.value;
  if (basename(file) === `${turn}.json` && basename(dirname(file)) === sessionKey(sessionId)) return read;
  const detail = 'The record is of another session or turn than its place says.';
  return { state: 'failed', problem: { code: 'bad-record', file, detail } };
});

export function isRecordName(name: string): boolean {
  return /^\d+\.json$/.test(name);
}

export function readRecordFolder(folder: string): RecordFolder {
  const found: RecordFolder = { folder, records: [], unreadable: [], strays: [], temporary: [] };
  for (const { name } of entriesOf(folder, found.unreadable)) {
    const file = join(folder, name);
    if (isTemporaryName(name)) found.temporary.push(file);
    else if (!isRecordName(name)) found.strays.push(file);
    else {
      const read = readRecord(file);
      if (read.state === 'ok') found.records.push({ file, record: read.value });
      else if (read.state === 'failed') found.unreadable.push(read.problem);
    }
  }
  found.records.sort((a, b) => a.record.turn - b.record.turn);
  return found;
}

export function recordFolders(root: string, gaps: Problem[]): string[] {
  const { records } = dockPaths(root);
  return entriesOf(records, gaps)
    .filter(mayBeFolder)
    .map(({ name }) => join(records, name));
}

export function hashesOf({ files }: DockRecord): string[] {
  return files.flatMap(({ beforeSha, afterSha }) => [beforeSha ?? [], afterSha ?? []].flat());
}

/** What can still be told from a file that does not parse. */
export const salvage = cachedByStamp((file): Read<{ sessionId?: string; hashes: string[] }> => {
  const read = readRegularFile(file);
  if (read.state !== 'ok') return read;
  const text = read.value.toString();
  const sessionId = /"sessionId"\s*:\s*"([^"\\]+)"/.exec(text)?.[1];
  return { state: 'ok', value: { sessionId, hashes: text.match(/\b[0-9a-f]{40}\b/g) ?? [] } };
});

/** The folder's name is only a hash of the id, so the id comes from what is in it. */
export function sessionIdOf({ folder, records, unreadable, strays }: RecordFolder): string | undefined {
  if (records[0]) return records[0].record.sessionId;
  return [...unreadable.map(({ file }) => file), ...strays]
    .map((file) => salvage(file))
    .map((read) => (read.state === 'ok' ? read.value.sessionId : undefined))
    .find((id) => id !== undefined && sessionKey(id) === basename(folder));
}

export function problemsOf({ unreadable, strays }: RecordFolder): Problem[] {
  const detail = 'The plugin could not read this record and set it aside.';
  const setAside = strays.filter((file) => /\.corrupt-\d+$/.test(file));
  return [...unreadable, ...setAside.map((file): Problem => ({ code: 'bad-record', file, detail }))];
}
