import type { MarkedText } from '../../shared/api/search.ts';

const EXCERPT_CHARS = 240;
const LEAD_CHARS = 40;

/** Either slash finds both, and an accent finds itself however it was composed. */
const normalised = (text: string): string => text.normalize().replaceAll('\\', '/').replaceAll('\0', ' ');

/** What the full-text table holds. The padding makes each of the last characters start a trigram too. */
export const searchTextOf = (parts: string[]): string => `${normalised(parts.join('\n'))}\n\n`;

export const literal = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

const patternOf = (word: string): string => literal(word).replaceAll('/', '[\\\\/]');

function marked(text: string, pattern: RegExp): MarkedText {
  const marks = [...text.matchAll(pattern)].map(({ index, 0: found }) => ({ start: index, end: index + found.length }));
  return { text, marks };
}

/** One line of the text, from just before its first match. */
export function excerptAround(whole: string, pattern: RegExp, matchChars: number): MarkedText {
  const text = whole.normalize().trim();
  const first = text.search(pattern);
  const start = first < 2 * LEAD_CHARS ? 0 : first - LEAD_CHARS;
  const end = start + EXCERPT_CHARS + matchChars;
  // A cut can fall inside a surrogate pair.
  const line = text.slice(start, end).replace(/\p{Cs}/gu, '');
  return marked(`${start > 0 ? '…' : ''}${line.replace(/\s+/g, ' ')}${end < text.length ? '…' : ''}`, pattern);
}

/** The words of a query. Each is found anywhere in a text, in any case. */
export class SearchTerms {
  readonly words: string[];
  private readonly each: RegExp[];
  private readonly any: RegExp;

  constructor(query: string) {
    // A path is often typed from the home or the current folder.
    const typed = normalised(query).replace(/(?<!\S)(?:~|\.\.?)(?:\/\.\.)*(?=\/\S)/g, '');
    this.words = [...new Set(typed.split(/\s+/))].filter(Boolean).sort((a, b) => b.length - a.length);
    this.each = this.words.map((word) => new RegExp(patternOf(word), 'iu'));
    this.any = new RegExp(this.words.map(patternOf).join('|') || '(?!)', 'giu');
  }

  /** How many of the words the text holds. */
  countIn(text: string): number {
    const composed = text.normalize();
    return this.each.filter((pattern) => pattern.test(composed)).length;
  }

  allIn(text: string): boolean {
    return this.countIn(text) === this.words.length;
  }

  /** LIKE patterns that let through every match, in JSON too, and a little more: LIKE folds only ASCII letters. */
  likePatterns(): string[] {
    return this.words.map((word) => `%${word.replace(/[^!#-.0-~\p{Unified_Ideograph}]+/gu, '%')}%`);
  }

  mark(whole: string): MarkedText {
    return marked(whole.normalize(), this.any);
  }

  excerpt(whole: string): MarkedText {
    return excerptAround(whole, this.any, this.words[0]?.length ?? 0);
  }
}
