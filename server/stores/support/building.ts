import { existsSync, mkdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export function setFileTime(path: string, atMs: number): void {
  utimesSync(path, atMs / 1000, atMs / 1000);
}

/** For builders: writes or, given null, removes a file, and dates it and its folder. */
export function writeDated(file: string, content: string | Uint8Array | null, atMs: number): void {
  mkdirSync(dirname(file), { recursive: true });
  if (content === null) rmSync(file, { force: true });
  else {
    writeFileSync(file, content);
    // macOS moves a file's birth back with its date, and readers take a birth for evidence. Zero is none.
    if (process.platform === 'darwin') setFileTime(file, 0);
    setFileTime(file, atMs);
  }
  setFileTime(dirname(file), atMs);
}

/** For builders: Git for Windows converts line endings, and so puts snapshots in doubt, unless its user turns that off. */
export function turnOffAutocrlf(home: string, atMs: number): void {
  const file = join(home, '.gitconfig');
  if (process.platform === 'win32' && !existsSync(file)) writeDated(file, '[core]\n\tautocrlf = false\n', atMs);
}
