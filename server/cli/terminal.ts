/** Prompts, titles and file names can hold terminal escapes and direction marks; here they become visible text. */
export function plain(text: string): string {
  return text
    .replace(/\r?\n|\t/g, ' ')
    .replace(
      /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
}

export function printLine(line = ''): void {
  process.stdout.write(`${plain(line)}\n`);
}

/** Beside a command's output, which may be JSON or a patch. */
export function printNotice(line: string): void {
  process.stderr.write(`rewindow: ${plain(line)}\n`);
}

export function printJson(value: unknown): void {
  const json = JSON.stringify(value, null, 2).replace(/[\u007f-\u009f]/g, plain);
  process.stdout.write(`${json}\n`);
}

/** The last column is not padded, so put free text there. */
export function printTable(rows: string[][]): void {
  const cells = rows.map((row) => row.map(plain));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  for (const row of cells) {
    printLine(
      row.map((cell, column) => (column < row.length - 1 ? cell.padEnd(widths[column] ?? 0) : cell)).join('  '),
    );
  }
}

let timeFormat: Intl.DateTimeFormat | undefined;

/** Local time, in a form that sorts. */
export function formatTime(atMs: number): string {
  timeFormat ??= new Intl.DateTimeFormat('sv-SE', { dateStyle: 'short', timeStyle: 'short' });
  return timeFormat.format(atMs);
}
