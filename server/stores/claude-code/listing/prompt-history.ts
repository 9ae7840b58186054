import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { LIMITS } from '../../../../shared/limits.ts';
import { type Bookmark, bookmarkAt, hasOnlyGrown, isUntouched, readRange } from '../../support/byte-range.ts';
import { statFile } from '../../support/disk.ts';
import { fieldsOf, parseJson, stringOf } from '../../support/json-fields.ts';
import { visitLines } from '../../support/log-lines.ts';

// history.jsonl has every line that was typed, and outlives transcripts. It only adds detail, so faults are passed over.

export interface TypedLines {
  firstAtMs: number;
  lastAtMs: number;
  /** Offset and length of each line, in turn. */
  ranges: number[];
}

export interface TypedLine {
  text: string;
  atMs: number;
  workspace: string | undefined;
}

const ENDING = /,"timestamp":(\d+),"project":"(?:[^"\\]|\\.)*","sessionId":"([\w-]{36})"\}\r?$/;
const ENDING_BYTES = 256;

const indexes = new LRUCache<string, { bookmark: Bookmark; sessions: Map<string, TypedLines> }>({ max: 16 });

const historyFile = (root: string) => join(root, 'history.jsonl');

function stampOf(chunk: Buffer, start: number, end: number): { timestamp?: unknown; sessionId?: unknown } {
  const known = ENDING.exec(chunk.toString('latin1', Math.max(start, end - ENDING_BYTES), end));
  if (known) return { timestamp: Number(known[1]), sessionId: known[2] };
  return fieldsOf(parseJson(chunk.toString('utf8', start, end).trim()));
}

/** Where each session's lines are. Only bytes that are new since the last call are read. */
export function typedLinesBySession(root: string): Map<string, TypedLines> {
  const file = historyFile(root);
  const stat = statFile(file);
  if (stat.state !== 'ok' || !stat.value.isFile()) return new Map();
  let index = indexes.get(file);
  if (index && isUntouched(index.bookmark, stat.value)) return index.sessions;
  try {
    if (index && !hasOnlyGrown(file, index.bookmark, stat.value)) index = undefined;
    const sessions = index?.sessions ?? new Map<string, TypedLines>();
    const line = (chunk: Buffer, start: number, end: number, offset: number) => {
      const { timestamp, sessionId } = stampOf(chunk, start, end);
      if (typeof sessionId !== 'string' || typeof timestamp !== 'number') return;
      const lines = sessions.get(sessionId) ?? { firstAtMs: timestamp, lastAtMs: timestamp, ranges: [] };
      sessions.set(sessionId, lines);
      lines.lastAtMs = timestamp;
      if (lines.ranges.at(-2) !== offset) lines.ranges.push(offset, end - start);
    };
    const offset = visitLines(file, index?.bookmark.offset ?? 0, { line, tail: line, tooLong: () => {} });
    indexes.set(file, { bookmark: bookmarkAt(file, stat.value, offset), sessions });
    return sessions;
  } catch {
    indexes.delete(file);
    return new Map();
  }
}

export function typedLinesOf(root: string, sessionId: string): TypedLine[] {
  const ranges = typedLinesBySession(root).get(sessionId)?.ranges ?? [];
  const lines: TypedLine[] = [];
  try {
    for (let at = 0; at < ranges.length; at += 2) {
      const bytes = readRange(historyFile(root), [ranges[at] ?? 0, ranges[at + 1] ?? 0]);
      const { display, timestamp, project } = fieldsOf(parseJson(bytes.toString().trim()));
      if (typeof display !== 'string' || typeof timestamp !== 'number') continue;
      lines.push({ text: display.slice(0, LIMITS.promptChars), atMs: timestamp, workspace: stringOf(project) });
    }
    return lines;
  } catch {
    return lines;
  }
}
