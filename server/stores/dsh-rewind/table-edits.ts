import { basename } from 'node:path';
import { RewindowError } from '../../../shared/errors.ts';
import { isAgentUp } from '../dsh/removal.ts';
import { listSessions } from '../dsh/sessions.ts';
import type { Rewrite, RewrittenFile } from '../parts.ts';
import type { Store } from '../store.ts';
import { readText } from '../support/disk.ts';
import { type Fields, fieldsOf, isFields, parseJson } from '../support/json-fields.ts';
import { tableFile } from './records.ts';

/** The records of a table's text, and the same text with other records. All else in it stays as it is. */
function parse(text: string): { records: Fields; textWith(records: Fields): string } | undefined {
  const whole = fieldsOf(parseJson(text.trim()));
  const { tables } = whole;
  if (!isFields(tables)) return undefined;
  const ending = text.endsWith('\n') ? '\n' : '';
  return {
    records: fieldsOf(tables.checkpoints),
    textWith: (checkpoints) => JSON.stringify({ ...whole, tables: { ...tables, checkpoints } }, null, 2) + ending,
  };
}

const without = (records: Fields, isDropped: (key: string) => boolean): Fields =>
  Object.fromEntries(Object.entries(records).filter(([key]) => !isDropped(key)));

export function dropRecords(root: string, keys: Set<string>): Rewrite {
  const path = tableFile(root);
  const text = readText(path);
  const table = text.state === 'ok' ? parse(text.value) : undefined;
  if (!table) throw new RewindowError('conflict', `${path} changed while it was being read.`);
  return { type: 'rewrite', path, text: table.textWith(without(table.records, (key) => keys.has(key))) };
}

export async function mergeTable({ root }: Store, file: RewrittenFile, nowMs: number): Promise<string | null> {
  const [original, written, current] = [file.original, file.written, file.current].map(parse);
  if (basename(file.path) !== basename(tableFile(root)) || !original || !written || !current) return null;
  if (await isAgentUp(await listSessions(root), nowMs)) {
    const why = 'DeepSeek Harness holds its checkpoint records in memory, and would overwrite those put back.';
    throw new RewindowError(
      'store_busy',
      `${why} Stop it, wait until no session has written for ten minutes, and try again.`,
    );
  }
  if (file.current === file.written) return file.original;
  return current.textWith({
    ...without(original.records, (key) => Object.hasOwn(written.records, key)),
    ...current.records,
  });
}
