import { type Stats, statSync } from 'node:fs';
import { LIMITS } from '../../../shared/limits.ts';
import type { Problem } from '../../../shared/model.ts';
import { causeOf } from '../../domain/system-error.ts';
import { type Bookmark, bookmarkAt, hasOnlyGrown, isUntouched, readBefore, readRange } from '../support/byte-range.ts';
import { type Fields, fieldsOf, isFields, parseJson, stringOf, timeOf } from '../support/json-fields.ts';
import { visitLines } from '../support/log-lines.ts';
import { Chat, type ChatState, type RowPlace } from './chat.ts';
import { unknownPartsOf } from './rows.ts';

const GLANCE_BYTES = 32_768;
const LISTED_PROBLEMS = 100;
const NO_ROW = 'It has no readable row. Each row must be a JSON object on a line that ends in LF or CRLF.';

/** Older releases keep a chat as one JSON object. */
export const isOlderChat = (file: string): boolean => file.endsWith('.json');

const rowIn = (bytes: Uint8Array): unknown => parseJson(new TextDecoder().decode(bytes));

/** May throw. */
export const readRow = ({ file, range }: RowPlace): Fields => fieldsOf(rowIn(readRange(file, range)));

export interface ChatHeader {
  /** Left out where the file has no header. */
  sessionId?: string;
  isSubagent: boolean;
  /** What Gemini CLI's own cleanup goes by. A title that is added later does not move it. */
  lastUpdatedMs: number;
}

/** May throw. */
export function readHeader(file: string, { size, mtimeMs }: Stats): ChatHeader {
  const isWhole = isOlderChat(file) && size <= LIMITS.contentBytes;
  const start = new TextDecoder().decode(readRange(file, [0, isWhole ? size : GLANCE_BYTES])).trimStart();
  const header = fieldsOf(parseJson(isWhole ? start : (start.split('\n', 1)[0] ?? '')));
  const updates = readBefore(file, size, GLANCE_BYTES)
    .toString()
    .matchAll(/"lastUpdated"\s*:\s*"([^"]+)"/g);
  return {
    sessionId: stringOf(header.sessionId) || undefined,
    isSubagent: header.kind === 'subagent',
    lastUpdatedMs: timeOf(isWhole ? header.lastUpdated : [...updates].at(-1)?.[1]) || mtimeMs,
  };
}

/** Where a reading stopped. */
export interface ChatReading {
  chat: ChatState;
  problems: Problem[];
  /** Only for a chat of one log that ends with a whole line. */
  resume?: { file: string; bookmark: Bookmark; lineCount: number };
}

interface ChatVisitor {
  row(row: Fields, place: RowPlace): void;
  problem(problem: Problem): void;
}

function replayOlderChat(file: string, { size }: Stats, visitor: ChatVisitor): void {
  if (size > LIMITS.contentBytes) throw new Error(`It has ${size} bytes; the limit is ${LIMITS.contentBytes}.`);
  const place: RowPlace = { file, range: [0, size] };
  const row = rowIn(readRange(file, place.range));
  if (isFields(row)) visitor.row(row, place);
  else if (size > 0) visitor.problem({ code: 'bad-record', file, detail: 'It is not a JSON object.' });
}

function replayLog(file: string, stat: Stats, visitor: ChatVisitor, from?: ChatReading['resume']) {
  let lineCount = from?.lineCount ?? 0;
  let hasOpenLine = false;
  const take = (chunk: Buffer, start: number, end: number, offset: number): boolean => {
    const row = rowIn(chunk.subarray(start, end));
    if (isFields(row)) visitor.row(row, { file, range: [offset, end - start] });
    return isFields(row);
  };
  const offset = visitLines(file, from?.bookmark.offset ?? 0, {
    line(chunk, start, end, fileOffset) {
      lineCount++;
      if (take(chunk, start, end, fileOffset) || chunk.toString('utf8', start, end).trim() === '') return;
      visitor.problem({ code: 'bad-line', file, line: lineCount, detail: 'The line is not a JSON object.' });
    },
    tooLong() {
      const detail = `The line is longer than ${LIMITS.logLineBytes} bytes.`;
      visitor.problem({ code: 'line-too-long', file, line: ++lineCount, detail });
    },
    tail(...line) {
      const isRow = take(...line);
      // A last line may still be being written, but a chat that is one broken line must not pass for an empty one.
      const isUnreadable = !isRow && lineCount === 0;
      if (isUnreadable) visitor.problem({ code: 'bad-line', file, line: 1, detail: NO_ROW });
      hasOpenLine = isRow || isUnreadable;
    },
  });
  return hasOpenLine ? undefined : { file, bookmark: bookmarkAt(file, stat, offset), lineCount };
}

function canResume({ resume }: ChatReading, files: string[]): boolean {
  if (!resume || files.length !== 1 || files[0] !== resume.file) return false;
  try {
    const stat = statSync(resume.file);
    return isUntouched(resume.bookmark, stat) || hasOnlyGrown(resume.file, resume.bookmark, stat);
  } catch {
    return false;
  }
}

/** Gives the rows of a chat's files in order, and returns where a later reading can go on. */
export function replayFiles(
  files: string[],
  visitor: ChatVisitor,
  from?: ChatReading['resume'],
): ChatReading['resume'] {
  let resume: ChatReading['resume'];
  for (const file of files) {
    try {
      const stat = statSync(file);
      if (isOlderChat(file)) replayOlderChat(file, stat, visitor);
      else resume = replayLog(file, stat, visitor, from);
    } catch (error) {
      visitor.problem({ code: 'cannot-read', file, detail: causeOf(error) });
    }
  }
  return files.length === 1 ? resume : undefined;
}

/** A message in a later file replaces its copy in an earlier one. */
export function readChat(files: string[], previous?: ChatReading | null): ChatReading {
  const earlier = previous && canResume(previous, files) ? previous : undefined;
  const chat = new Chat(earlier?.chat);
  const problems = [...(earlier?.problems ?? [])];
  const visitor: ChatVisitor = {
    row(row, place) {
      chat.add(row, place);
      for (const part of unknownPartsOf(row)) {
        const detail = `${part} are not understood. A newer Gemini CLI may have written them, and prompts or edits may be missing.`;
        if (problems.length >= LISTED_PROBLEMS || problems.some((problem) => problem.detail === detail)) continue;
        problems.push({ code: 'unknown-format', file: place.file, detail });
      }
    },
    problem: (problem) => problems.push(problem),
  };
  const resume = replayFiles(files, visitor, earlier?.resume);
  return { chat: chat.state, problems, resume };
}
