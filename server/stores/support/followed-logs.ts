import { statSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import type { Problem } from '../../../shared/model.ts';
import { causeOf } from '../../domain/system-error.ts';
import { type Bookmark, type ByteRange, bookmarkAt, hasOnlyGrown, isUntouched, readRange } from './byte-range.ts';
import { type Fields, fieldsOf, isFields, parseJson } from './json-fields.ts';
import { visitLines } from './log-lines.ts';

/** Gathers what a log's rows say. It keeps where large texts are, and not the texts. */
export interface RowSink {
  take(row: Fields, range: ByteRange): void;
  /** A line could not be read here. */
  lose(): void;
}

export interface Followed<Sink> {
  sink: Sink;
  problems: Problem[];
}

/** Empty where the row is no longer there. */
export function rowAt(file: string, range: ByteRange): Fields {
  try {
    return fieldsOf(parseJson(readRange(file, range).toString()));
  } catch {
    return {};
  }
}

/** Hands one line to the sink, or notes why not. */
export function feed({ sink, problems }: Followed<RowSink>, file: string, text: string, range: ByteRange): void {
  const row = parseJson(text);
  if (isFields(row)) sink.take(row, range);
  else if (text.trim()) {
    problems.push({ code: 'bad-line', file, detail: `The line at byte ${range[0]} is not a JSON object.` });
    sink.lose();
  }
}

/** Reads logs of JSON lines that only grow. Of those that it has read lately, it reads only what is new. */
export class FollowedLogs<Sink extends RowSink> {
  readonly #known = new LRUCache<string, Followed<Sink> & { bookmark: Bookmark }>({ max: 64 });
  readonly #start: (file: string) => Sink;

  constructor(start: (file: string) => Sink) {
    this.#start = start;
  }

  read(file: string): Followed<Sink> {
    try {
      return this.#catchUp(file);
    } catch (error) {
      this.#known.delete(file);
      return { sink: this.#start(file), problems: [{ code: 'cannot-read', file, detail: causeOf(error) }] };
    }
  }

  #catchUp(file: string): Followed<Sink> {
    const [stat, known] = [statSync(file), this.#known.get(file)];
    if (known && isUntouched(known.bookmark, stat)) return known;
    const begun = known && hasOnlyGrown(file, known.bookmark, stat) ? known : undefined;
    const followed = begun ?? { sink: this.#start(file), problems: [] as Problem[] };
    const offset = visitLines(file, begun?.bookmark.offset ?? 0, {
      line: (chunk, start, end, at) => feed(followed, file, chunk.toString('utf8', start, end), [at, end - start]),
      tooLong(at) {
        followed.problems.push({ code: 'line-too-long', file, detail: `The line at byte ${at} was passed over.` });
        followed.sink.lose();
      },
    });
    this.#known.set(file, { ...followed, bookmark: bookmarkAt(file, stat, offset) });
    return followed;
  }
}
