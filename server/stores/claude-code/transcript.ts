import { statSync } from 'node:fs';
import { LIMITS } from '../../../shared/limits.ts';
import type { Problem } from '../../../shared/model.ts';
import { type Bookmark, bookmarkAt, hasOnlyGrown, isUntouched } from '../support/byte-range.ts';
import { type Fields, isFields, parseJson, stringOf } from '../support/json-fields.ts';
import { visitLines } from '../support/log-lines.ts';
import { CheckpointBook, type SavedCheckpoints } from './checkpoints.ts';
import { type Fact, factOf, keyOf, NO_PARENT } from './facts.ts';
import { SnapshotEcho, skim } from './skim.ts';

const LISTED_PROBLEMS = 100;

/** What a transcript says about the session as a whole. Of each kind, the last row counts. */
export interface Heading {
  customTitle?: string;
  aiTitle?: string;
  lastPrompt?: string;
  movedTo?: string;
  /** Old versions also write summaries of other sessions here. One is ours if its leaf is a row of this file. */
  summaries: { leaf: number; text: string; isOwn: boolean }[];
}

export interface SavedTranscript extends SavedCheckpoints {
  bookmark: Bookmark | null;
  lineCount: number;
  heading: Heading;
  facts: Fact[];
  problems: Problem[];
}

/** One log, a session's or a subagent's, reduced to what the scan needs. */
export class Transcript {
  readonly file: string;
  readonly facts: Fact[];
  readonly book: CheckpointBook;
  readonly heading: Heading;
  readonly problems: Problem[];
  #bookmark: Bookmark | null;
  #lineCount: number;
  readonly #echo = new SnapshotEcho();

  constructor(file: string, saved?: SavedTranscript) {
    this.file = file;
    this.facts = [...(saved?.facts ?? [])];
    this.book = new CheckpointBook(saved);
    this.heading = saved ? structuredClone(saved.heading) : { summaries: [] };
    this.problems = saved?.problems.map((problem) => ({ ...problem, file })) ?? [];
    this.#bookmark = saved?.bookmark ?? null;
    this.#lineCount = saved?.lineCount ?? 0;
  }

  /** Reads the rows that are new. False where the file is no longer the one that was being read. */
  catchUp(): boolean {
    const stat = statSync(this.file);
    if (!stat.isFile()) throw new Error('It is not a file.');
    if (this.#bookmark && isUntouched(this.#bookmark, stat)) return true;
    if (this.#bookmark && !hasOnlyGrown(this.file, this.#bookmark, stat)) return false;
    let tailBytes = 0;
    const lastNewline = visitLines(this.file, this.#bookmark?.offset ?? 0, {
      line: (chunk, start, end, offset) => {
        if (!this.#echo.matches(chunk, start, end)) {
          const fact = skim(chunk, start, end, offset);
          if (typeof fact === 'object') this.facts.push(fact);
          else if (!fact && !this.#parse(chunk, start, end, offset)) this.#lose('bad-line', 'It is not a JSON object.');
        }
        this.#lineCount++;
      },
      tooLong: () => {
        this.#lose('line-too-long', `It is longer than ${LIMITS.logLineBytes / 2 ** 20} MiB.`);
        this.#lineCount++;
      },
      // A last row that does not parse is still being written, and is tried again next time.
      tail: (chunk, start, end, offset) => {
        if (this.#parse(chunk, start, end, offset) === 'row') tailBytes = end - start;
      },
    });
    this.#bookmark = bookmarkAt(this.file, stat, lastNewline + tailBytes);
    return true;
  }

  /** Keeps the given facts, and the checkpoints from that time on. */
  save(facts: Fact[], sinceMs: number): SavedTranscript {
    const { heading, problems } = this;
    return {
      bookmark: this.#bookmark,
      lineCount: this.#lineCount,
      heading,
      facts,
      problems,
      ...this.book.save(sinceMs),
    };
  }

  #parse(chunk: Buffer, start: number, end: number, offset: number): 'row' | 'blank' | undefined {
    // Trimming also takes off a byte order mark.
    const text = chunk.toString('utf8', start, end).trim();
    if (text === '') return 'blank';
    const row = parseJson(text);
    if (!isFields(row)) return undefined;
    if (row.type === 'file-history-snapshot') this.#echo.remember(chunk, start, end);
    const fact = this.#takeNote(row) ? undefined : factOf(row, [offset, end - start]);
    if (fact) this.facts.push(fact);
    return 'row';
  }

  /** True for a row that is not part of the conversation. */
  #takeNote(row: Fields): boolean {
    const { heading } = this;
    const type = stringOf(row.type) ?? '';
    if (type === 'file-history-snapshot') this.book.addSnapshot(row, heading.movedTo, this.#complain);
    else if (type === 'file-history-delta') this.book.addDelta(row, heading.movedTo, this.#complain);
    else if (type === 'ai-title') heading.aiTitle = stringOf(row.aiTitle) ?? heading.aiTitle;
    else if (type === 'last-prompt') heading.lastPrompt = stringOf(row.lastPrompt) ?? heading.lastPrompt;
    else if (type === 'custom-title') heading.customTitle = stringOf(row.customTitle) ?? heading.customTitle;
    else if (type === 'relocated') heading.movedTo = stringOf(row.relocatedCwd) ?? heading.movedTo;
    else if (type === 'summary' && typeof row.summary === 'string') {
      heading.summaries.push({ leaf: keyOf(stringOf(row.leafUuid) ?? ''), text: row.summary, isOwn: false });
    } else if (type.startsWith('file-history-')) {
      this.#complain('unknown-format', `Rows of type ${type} are not understood, so checkpoints may be missing.`);
    } else return false;
    return true;
  }

  readonly #complain = (code: Problem['code'], detail: string): void => {
    if (this.problems.length >= LISTED_PROBLEMS) return;
    // Every later snapshot repeats a bad entry.
    if (code === 'unsafe-name' && this.problems.some((problem) => problem.detail === detail)) return;
    this.problems.push({ code, file: this.file, line: this.#lineCount + 1, detail });
  };

  /** The lost row may have been an edit, so its turn can vouch for less. */
  #lose(code: Problem['code'], detail: string): void {
    this.#complain(code, detail);
    const last = this.facts.at(-1);
    if (last?.type === 'opaque') return;
    const key = keyOf(`line ${this.#lineCount}`);
    this.facts.push({ key, parent: last?.key ?? NO_PARENT, atMs: last?.atMs ?? 0, type: 'opaque' });
  }
}
