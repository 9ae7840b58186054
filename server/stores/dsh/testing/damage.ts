import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Problem } from '../../../../shared/model.ts';
import { writeDated } from '../../support/building.ts';
import { storedFrame } from '../../support/zstd.ts';
import type { StoreHome } from '../../testing/store-home.ts';
import { sessionFolder } from '../home.ts';
import { visitRows } from '../log-rows.ts';

export function hideConversations({ store }: StoreHome): void {
  rmSync(join(store.root, 'sessions'), { recursive: true });
  writeFileSync(join(store.root, 'sessions'), '');
}

/** Changes a JSON file in place and leaves its time as it was. */
export function editJson(file: string, edit: (json: ReturnType<typeof JSON.parse>) => unknown): void {
  const json = JSON.parse(readFileSync(file, 'utf8'));
  edit(json);
  writeDated(file, JSON.stringify(json, null, 2), statSync(file).mtimeMs);
}

/** A zstd frame of no stated size, four bytes for each 128 KiB that it unpacks to. */
export function repeatedFrame(blockCount: number): Buffer {
  const blocks = Array.from({ length: blockCount }, (_, index) => [index === blockCount - 1 ? 3 : 2, 0, 0x10, 120]);
  return Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x58, ...blocks.flat()]);
}

/** As an editor on Windows saves it: a byte order mark, tabs, CRLF and the keys in another order. */
export function resaveOnWindows(file: string): void {
  const reversed = Object.fromEntries(Object.entries(JSON.parse(readFileSync(file, 'utf8'))).reverse());
  const text = `\uFEFF${JSON.stringify(reversed, null, '\t')}\n`.replaceAll('\n', '\r\n');
  writeDated(file, text, statSync(file).mtimeMs);
}

export const logOf = ({ store, workspace }: StoreHome, nativeId: string): string =>
  join(sessionFolder(store.root, workspace, nativeId), 'session.jsonl.zstd');

export function rowsIn(log: string): ReturnType<typeof JSON.parse>[] {
  const rows: unknown[] = [];
  const problem = ({ detail }: Problem) => {
    throw new Error(detail);
  };
  visitRows(log, { offset: 0, lines: 0 }, { wants: () => true, row: (_type, row) => rows.push(row), problem });
  return rows;
}

/** Changes each row of a log in place, and leaves its time as it was. `file` says where it goes, and how it is encoded. */
export function rewriteLog(log: string, edit: (row: ReturnType<typeof JSON.parse>) => unknown, file = log): void {
  const [rows, { mtimeMs }] = [rowsIn(log), statSync(log)];
  for (const row of rows) edit(row);
  const lines = rows.map((row) => Buffer.from(`${JSON.stringify(row)}\n`));
  rmSync(log);
  writeDated(file, Buffer.concat(file.endsWith('.zstd') ? lines.map(storedFrame) : lines), mtimeMs);
}
