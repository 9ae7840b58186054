import { type Stats, statSync } from 'node:fs';
import { LIMITS } from '../../../shared/limits.ts';
import type { Problem } from '../../../shared/model.ts';
import { causeOf } from '../../domain/system-error.ts';
import { type Bookmark, bookmarkAt, hasOnlyGrown, isUntouched, readBefore, readRange } from '../support/byte-range.ts';
import { type Fields, fieldsOf, isFields, parseJson, stringOf, timeOf } from '../support/json-fields.ts';
import { visitLines } from '../support/log-lines.ts';
import { Chat, type ChatState, type RowPlace } from './chat.ts';
import { hasUnknownType, messagesOf } from './rows.ts';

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

function replayRow(chat: Chat, row: Fields, place: RowPlace, problems: Problem[]): void {
  chat.add(row, place);
  for (const { type } of messagesOf(row).filter(hasUnknownType)) {
    const name = JSON.stringify(type ?? null).slice(0, 80);
    const detail = `Messages of type ${name} are not understood, so prompts or edits may be missing.`;
    if (problems.length >= LISTED_PROBLEMS || problems.some((problem) => problem.detail === detail)) continue;
    problems.push({ code: 'unknown-format', file: place.file, detail });
  }
}

function replayOlderChat(chat: Chat, file: string, { size }: Stats, problems: Problem[]): void {
  if (size > LIMITS.contentBytes) throw new Error(`It has ${size} bytes; the limit is ${LIMITS.contentBytes}.`);
  const place: RowPlace = { file, range: [0, size] };
  const row = rowIn(readRange(file, place.range));
  if (isFields(row)) replayRow(chat, row, place, problems);
  else if (size > 0) problems.push({ code: 'bad-record', file, detail: 'It is not a JSON object.' });
}

function replayLog(chat: Chat, file: string, stat: Stats, problems: Problem[], from?: ChatReading['resume']) {
  let lineCount = from?.lineCount ?? 0;
  let hasOpenLine = false;
  const take = (chunk: Buffer, start: number, end: number, offset: number): boolean => {
    const row = rowIn(chunk.subarray(start, end));
    if (isFields(row)) replayRow(chat, row, { file, range: [offset, end - start] }, problems);
    return isFields(row);
  };
  const offset = visitLines(file, from?.bookmark.offset ?? 0, {
    line(chunk, start, end, fileOffset) {
      lineCount++;
      if (take(chunk, start, end, fileOffset) || chunk.toString('utf8', start, end).trim() === '') return;
      problems.push({ code: 'bad-line', file, line: lineCount, detail: 'The line is not a JSON object.' });
    },
    tooLong() {
      const detail = `The line is longer than ${LIMITS.logLineBytes} bytes.`;
      problems.push({ code: 'line-too-long', file, line: ++lineCount, detail });
    },
    tail(...line) {
      const isRow = take(...line);
      // A last line may still be being written, but a chat that is one broken line must not pass for an empty one.
      const isUnreadable = !isRow && lineCount === 0;
      if (isUnreadable) problems.push({ code: 'bad-line', file, line: 1, detail: NO_ROW });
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

/** Replays the files of one chat in order. A message in a later file replaces its copy in an earlier one. */
export function readChat(files: string[], previous?: ChatReading | null): ChatReading {
  const earlier = previous && canResume(previous, files) ? previous : undefined;
  const chat = new Chat(earlier?.chat);
  const problems = [...(earlier?.problems ?? [])];
  let resume: ChatReading['resume'];
  for (const file of files) {
    try {
      const stat = statSync(file);
      if (isOlderChat(file)) replayOlderChat(chat, file, stat, problems);
      else resume = replayLog(chat, file, stat, problems, earlier?.resume);
    } catch (error) {
      problems.push({ code: 'cannot-read', file, detail: causeOf(error) });
    }
  }
  return { chat: chat.state, problems, resume: files.length === 1 ? resume : undefined };
}
