import { styleText } from 'node:util';
import stringWidth from 'string-width';

/** Prompts, titles and file names can hold terminal escapes and direction marks; here they become visible text. */
export function plain(text: string): string {
  return text
    .replace(/\r?\n|\t/g, ' ')
    .replace(
      /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
}

type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

/** Text of the user's, and how a terminal is to show it. */
export type Part = string | [Style, string];

const textOf = (part: Part): string => plain(typeof part === 'string' ? part : part[1]);

export function paint(style: Style | undefined, text: string): string {
  const hasColours = process.stdout.isTTY && process.stdout.hasColors();
  return style && hasColours ? styleText(style, text) : text;
}

const drawn = (part: Part): string => paint(typeof part === 'string' ? undefined : part[0], textOf(part));

let isShowingProgress = false;

/** One line on standard error that the next replaces, on a terminal only. Empty takes it away. */
export function showProgress(line: string): void {
  if (!process.stderr.isTTY || (line === '' && !isShowingProgress)) return;
  process.stderr.write(`\r\u001b[K${plain(line).slice(0, process.stderr.columns - 1)}`);
  isShowingProgress = line !== '';
}

export function printLine(...parts: Part[]): void {
  showProgress('');
  process.stdout.write(`${parts.map(drawn).join('')}\n`);
}

/** Beside a command's output, which may be JSON or a patch. */
export function printNotice(line: string): void {
  showProgress('');
  process.stderr.write(`rewindow: ${plain(line)}\n`);
}

export function printJson(value: unknown): void {
  const json = JSON.stringify(value, null, 2).replace(/[\u007f-\u009f]/g, plain);
  process.stdout.write(`${json}\n`);
}

/** The last column is not padded, so put free text there. */
export function printTable(rows: Part[][]): void {
  const widthOf = (cell: Part = ''): number => stringWidth(textOf(cell));
  const widths = (rows[0] ?? [])
    .slice(0, -1)
    .map((_, column) => rows.reduce((widest, row) => Math.max(widest, widthOf(row[column])), 0));
  const gapAfter = (cell: Part, column: number): string =>
    ' '.repeat(column < widths.length ? (widths[column] ?? 0) - widthOf(cell) + 2 : 0);
  for (const row of rows) printLine(...row.flatMap((cell, column) => [cell, gapAfter(cell, column)]));
}

export const headings = (...names: string[]): Part[] => names.map((name) => ['dim', name]);

/** Enough of an id to type. */
export const shortId = (id: string): Part => ['yellow', id.slice(0, 8)];

let timeFormat: Intl.DateTimeFormat | undefined;

/** Local time, in a form that sorts. */
export function formatTime(atMs: number): string {
  timeFormat ??= new Intl.DateTimeFormat('sv-SE', { dateStyle: 'short', timeStyle: 'short' });
  return timeFormat.format(atMs);
}
