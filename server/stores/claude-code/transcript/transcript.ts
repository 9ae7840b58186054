import { statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { LIMITS } from '../../../../shared/limits.ts';
import type { Problem } from '../../../../shared/model.ts';
import { type Bookmark, bookmarkAt, hasOnlyGrown, isUntouched } from '../../support/byte-range.ts';
import { type Fields, isFields, parseJson, stringOf } from '../../support/json-fields.ts';
import { visitLines } from '../../support/log-lines.ts';
import { newerBecause, signIn } from '../newer-format.ts';
import { CheckpointBook, type SavedCheckpoints, snapshotOf } from './checkpoints.ts';
import { type Detail, type Fact, factOf, keyOf, NO_PARENT, typedDetail } from './facts.ts';
import { type Folders, noteMove, notePrompt } from './folders.ts';
import { isIgnoredType, skim } from './skim.ts';
import { SnapshotSkimmer } from './skim-snapshots.ts';

const LISTED_PROBLEMS = 100;
const QUEUED_MESSAGES = 50;
const CARRIAGE_RETURN = 13;
const ROW_OPENINGS = ['{"parentUuid":', '{"type":"file-history-'];

const withoutReturn = (chunk: Buffer, start: number, end: number) =>
  end > start && chunk[end - 1] === CARRIAGE_RETURN ? end - 1 : end;

/** What a transcript says about the session as a whole. Of each kind, the last row counts. */
export interface Heading {
  customTitle?: string;
  aiTitle?: string;
  lastPrompt?: string;
  folders: Folders;
  /** Messages that are waiting for the running turn to take them in, or to end. */
  queue: Detail[];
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
  /** What was last read ended in something that is not a whole row. */
  isTorn = false;
  readonly problems: Problem[];
  #bookmark: Bookmark | null;
  #lineCount: number;
  #snapshots = new SnapshotSkimmer();

  constructor(file: string, saved?: SavedTranscript) {
    this.file = file;
    this.facts = [...(saved?.facts ?? [])];
    this.book = new CheckpointBook(saved);
    this.heading = saved ? structuredClone(saved.heading) : { folders: {}, queue: [], summaries: [] };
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
    this.isTorn = false;
    const lastNewline = visitLines(this.file, this.#bookmark?.offset ?? 0, {
      line: (chunk, start, end, offset) => {
        this.#read(chunk, start, withoutReturn(chunk, start, end), offset);
        this.#lineCount++;
      },
      tooLong: () => {
        this.#lose('line-too-long', `It is longer than ${LIMITS.logLineBytes / 2 ** 20} MiB.`);
        this.#lineCount++;
      },
      // A last row that does not parse is still being written, and is tried again next time.
      tail: (chunk, start, end, offset) => {
        if (this.#parse(chunk, start, withoutReturn(chunk, start, end), offset) === 'row') tailBytes = end - start;
        this.isTorn = tailBytes === 0;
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

  #read(chunk: Buffer, start: number, end: number, offset: number): void {
    const snapshot = this.#snapshots.skim(chunk, start, end);
    if (typeof snapshot === 'object') this.book.add(snapshot, this.heading.folders.movedTo, this.#complain);
    if (snapshot) return;
    const fact = skim(chunk, start, end, offset);
    if (typeof fact === 'object') this.facts.push(fact);
    if (fact || this.#parse(chunk, start, end, offset)) return;
    this.#lose('bad-line', 'It is not one whole JSON object in UTF-8.');
    // After a crash, the next row is written straight behind the one that was cut short.
    const line = chunk.subarray(start, end);
    const next = Math.max(...ROW_OPENINGS.map((opening) => line.lastIndexOf(opening)));
    if (next > 0) this.#parse(chunk, start + next, end, offset + next);
  }

  #parse(chunk: Buffer, start: number, end: number, offset: number): 'row' | 'blank' | undefined {
    // Trimming also takes off a byte order mark.
    const text = chunk.toString('utf8', start, end).trim();
    if (text === '') return 'blank';
    const row = parseJson(text);
    if (!isFields(row)) return undefined;
    const fact = this.#takeNote(row) ? undefined : factOf(row, [offset, end - start]);
    if (fact?.type === 'prompt' && fact.cwd) {
      const { folders } = this.heading;
      const { cwd } = fact;
      // The prompt's snapshot can come before the prompt.
      if (this.#move(() => notePrompt(folders, cwd, basename(dirname(this.file)))))
        this.book.move(fact.id, folders.movedTo);
      fact.movedTo = folders.movedTo;
    }
    if (fact) this.facts.push(fact);
    return 'row';
  }

  /** True if the session is now in another folder, where the same entries name other files. */
  #move(note: () => void): boolean {
    const { movedTo } = this.heading.folders;
    note();
    if (this.heading.folders.movedTo === movedTo) return false;
    this.#snapshots = new SnapshotSkimmer();
    return true;
  }

  /** A message leaves the queue as a prompt of its own, back into the input box, or, with `remove`, into the turn. */
  #noteQueue({ operation, content, reason = 'absorbed' }: Fields): void {
    const { queue } = this.heading;
    if (operation === 'enqueue') queue.push(typedDetail(content));
    else if (operation === 'popAll') queue.length = 0;
    else {
      const oldest = queue.shift();
      const message = content === undefined ? oldest : typedDetail(content);
      if (operation === 'remove' && message?.type === 'typed' && String(reason).startsWith('absorbed'))
        this.#append(message);
    }
    if (queue.length > QUEUED_MESSAGES) queue.shift();
  }

  /** Adds a fact that has no place of its own in the chain of rows. */
  #append(detail: Detail): void {
    const last = this.facts.at(-1);
    this.facts.push({
      key: keyOf(`line ${this.#lineCount}`),
      parent: last?.key ?? NO_PARENT,
      atMs: last?.atMs ?? 0,
      ...detail,
    });
  }

  /** True for a row that is not part of the conversation. */
  #takeNote(row: Fields): boolean {
    const { heading } = this;
    const type = stringOf(row.type) ?? '';
    if (type === 'file-history-snapshot' || type === 'file-history-delta') {
      const snapshot = snapshotOf(row);
      if (snapshot) this.book.add(snapshot, heading.folders.movedTo, this.#complain);
      else this.#complain('bad-record', `This ${type} row does not name its checkpoint or its files.`);
    } else if (type === 'ai-title') heading.aiTitle = stringOf(row.aiTitle) ?? heading.aiTitle;
    else if (type === 'last-prompt') heading.lastPrompt = stringOf(row.lastPrompt) ?? heading.lastPrompt;
    else if (type === 'custom-title') heading.customTitle = stringOf(row.customTitle) ?? heading.customTitle;
    else if (type === 'relocated' || type === 'worktree-state') this.#move(() => noteMove(heading.folders, row));
    else if (type === 'queue-operation') this.#noteQueue(row);
    else if (type === 'summary' && typeof row.summary === 'string') {
      heading.summaries.push({ leaf: keyOf(stringOf(row.leafUuid) ?? ''), text: row.summary, isOwn: false });
    } else if (!isIgnoredType(type)) {
      const sign = signIn(row);
      if (sign) this.#complain('unknown-format', newerBecause(sign));
      return false;
    }
    return true;
  }

  readonly #complain = (code: Problem['code'], detail: string): void => {
    if (this.problems.length >= LISTED_PROBLEMS && code !== 'unknown-format') return;
    // Every later snapshot repeats a bad entry, so each fault is listed once.
    if (code !== 'bad-line' && this.problems.some((problem) => problem.detail === detail)) return;
    this.problems.push({ code, file: this.file, line: this.#lineCount + 1, detail });
  };

  /** The lost row may have been an edit, so its turn can vouch for less. */
  #lose(code: Problem['code'], detail: string): void {
    this.#complain(code, detail);
    if (this.facts.at(-1)?.type !== 'lost') this.#append({ type: 'lost' });
  }
}
