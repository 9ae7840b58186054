import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import type { TurnScript } from '../builder.ts';

export interface FileWrite {
  /** Relative to the workspace, with `/`. */
  path: string;
  file: string;
  before: Buffer | null;
  after: Buffer | null;
}

/** For builders: what a turn is about to write, beside what each file holds now. */
export function readWrites(workspace: string, { writes = {} }: TurnScript): FileWrite[] {
  return Object.entries(writes).map(([path, content]) => {
    const file = join(workspace, path);
    return {
      path,
      file,
      before: existsSync(file) ? readFileSync(file) : null,
      after: content === null ? null : Buffer.from(content),
    };
  });
}

/**
 * On Windows some agents give a new file CRLF, and keep the endings of one that exists. There, a new file with LF
 * takes them two calls: one makes it without a line break, and the next fills it.
 */
export function keepingLf(write: FileWrite): FileWrite[] {
  const { before, after } = write;
  const isNewWithLf = !before?.length && after && textOf(after)?.includes('\n') && !after.includes('\r');
  if (process.platform !== 'win32' || !isNewWithLf) return [write];
  const stub = Buffer.from('TODO');
  return [
    { ...write, after: stub },
    { ...write, before: stub },
  ];
}

/** Undefined for bytes that a log cannot hold. */
export function textOf(bytes: Buffer): string | undefined {
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
}

export function removalCommand(path: string): string {
  return quote(['rm', path]);
}
