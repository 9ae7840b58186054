import type { MarkedText } from '../../shared/api/search.ts';

const EXCERPT_CHARS = 240;
const LEAD_CHARS = 40;

/** Either slash finds both, and an accent finds itself however it was composed. */
const normalised = (text: string): string => text.normalize().replaceAll('\\', '/').replaceAll('\0', ' ');

/** What the full-text table holds. The padding makes each of the last characters start a trigram too. */
export const searchTextOf = (parts: string[]): string => `${normalised(parts.join('\n'))}\n\n`;

const patternOf = (word: string): string => word.replace(/[$()*+.?[\]^{|}]/g, '\\$&').replaceAll('/', '[\\\\/]');

/** The words of a query. Each is found anywhere in a text, in any case. */
export class SearchTerms {
  readonly words: string[];
  private readonly each: RegExp[];
  private readonly any: RegExp;

  constructor(query: string) {
    this.words = [...new Set(normalised(query).split(/\s+/))].filter(Boolean).sort((a, b) => b.length - a.length);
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
    const text = whole.normalize();
    const marks = [...text.matchAll(this.any)].map(({ index, 0: found }) => ({
      start: index,
      end: index + found.length,
    }));
    return { text, marks };
  }

  /** One line of the text, from just before its first match. */
  excerpt(whole: string): MarkedText {
    const text = whole.normalize().trim();
    const first = text.search(this.any);
    const start = first < 2 * LEAD_CHARS ? 0 : first - LEAD_CHARS;
    const end = start + EXCERPT_CHARS + (this.words[0]?.length ?? 0);
    // A cut can fall inside a surrogate pair.
    const line = text.slice(start, end).replace(/\p{Cs}/gu, '');
    return this.mark(`${start > 0 ? '…' : ''}${line.replace(/\s+/g, ' ')}${end < text.length ? '…' : ''}`);
  }
}
