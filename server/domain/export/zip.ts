import { strToU8, type Zippable, zipSync } from 'fflate';
import type { ExportedFile } from './exported-file.ts';

const UNIX = 3;
const REGULAR_FILE = 0o100000;
const LINK = 0o120777;

/** Each file under `before/` and under `after/`, as far as it was there, and the notes beside them. */
export function zipOf(files: ExportedFile[], notes: string[]): Uint8Array {
  const entries: Zippable = {};
  for (const name of ['before', 'after'] as const) {
    for (const { path, [name]: side } of files) {
      if (side)
        entries[`${name}/${path}`] = [
          side.bytes,
          { os: UNIX, attrs: (side.link ? LINK : REGULAR_FILE | (side.mode ?? 0o644)) << 16 },
        ];
    }
  }
  if (notes.length > 0) entries['NOTES.txt'] = strToU8(`${notes.join('\n')}\n`);
  return zipSync(entries);
}
