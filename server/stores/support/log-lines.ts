import { closeSync, openSync, readSync } from 'node:fs';
import { LIMITS } from '../../../shared/limits.ts';

/** Small enough to stay in the processor's cache between being read and being looked at. */
const CHUNK_BYTES = 1 << 18;
/** Holds most screenshots, so that they need no buffer of their own. Untouched pages cost no memory. */
const BUFFER_BYTES = 1 << 22;
const NEWLINE = 10;

export interface LineVisitor {
  /** The line is `chunk[start..end)`, without its newline. The chunk is reused once this returns. */
  line(chunk: Buffer, start: number, end: number, fileOffset: number): void;
  /** A line past the limit, which was passed over without being held. */
  tooLong(fileOffset: number): void;
  /** What follows the last newline: a torn row, or a whole one that an editor saved without a newline. */
  tail?(chunk: Buffer, start: number, end: number, fileOffset: number): void;
}

// Reads are synchronous, so one buffer serves every log of a thread.
let idleChunk: Buffer | undefined;

/** Streams a log from `fromOffset` in bounded memory, and returns the offset just past its last newline. */
export function visitLines(file: string, fromOffset: number, visitor: LineVisitor): number {
  const descriptor = openSync(file, 'r');
  const firstChunk = idleChunk ?? Buffer.allocUnsafe(BUFFER_BYTES);
  idleChunk = undefined;
  let buffer = firstChunk;
  let bufferOffset = fromOffset;
  let lineOffset = fromOffset;
  let held = 0;
  try {
    for (;;) {
      const got = readSync(descriptor, buffer, held, Math.min(buffer.length - held, CHUNK_BYTES), bufferOffset + held);
      if (got === 0) break;
      const chunk = buffer.subarray(0, held + got);
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE, held); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
        if (lineOffset < bufferOffset) visitor.tooLong(lineOffset);
        else visitor.line(chunk, start, end, lineOffset);
        start = end + 1;
        lineOffset = bufferOffset + start;
      }
      const dropped = lineOffset < bufferOffset || chunk.length - start >= LIMITS.logLineBytes;
      if (dropped) start = chunk.length;
      held = start === 0 ? chunk.length : chunk.copy(buffer, 0, start);
      bufferOffset += start;
      if (held === buffer.length) {
        buffer = Buffer.allocUnsafe(Math.min(held * 4, LIMITS.logLineBytes));
        chunk.copy(buffer);
      }
    }
    if (held > 0) visitor.tail?.(buffer, 0, held, lineOffset);
    return lineOffset;
  } finally {
    idleChunk = firstChunk;
    closeSync(descriptor);
  }
}
