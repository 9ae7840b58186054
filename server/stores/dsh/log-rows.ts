import { statSync } from 'node:fs';
import { LIMITS } from '../../../shared/limits.ts';
import type { Problem } from '../../../shared/model.ts';
import { readRange } from '../support/byte-range.ts';
import { type Fields, fieldsOf, parseJson } from '../support/json-fields.ts';
import { visitLines } from '../support/log-lines.ts';
import { decodeFrame, FRAME_MAGIC, measureFrame } from '../support/zstd.ts';

const WINDOW_BYTES = 1 << 20;
const MOST_DAMAGED_FRAMES = 1000;
const USUAL_START = /^\{"type":"([\w/-]+)",/;
const CLOSING_BRACE = 125;
const decoder = new TextDecoder();

export interface RowVisitor {
  /** Rows of other types may be passed over unparsed. */
  wants(type: string): boolean;
  row(type: string, row: Fields): void;
  problem(problem: Problem): void;
}

export interface LogPosition {
  offset: number;
  /** Lines before the offset. */
  lines: number;
}

/** Streams a plain or compressed log, and stops before a torn tail. `loadZstd` must have finished. */
export function visitRows(file: string, from: LogPosition, visitor: RowVisitor): LogPosition {
  let { lines } = from;
  const report = (code: Problem['code'], detail: string) => visitor.problem({ code, file, line: lines, detail });

  function parse(chunk: Buffer, start: number, end: number): boolean {
    const text = decoder.decode(chunk.subarray(start, end));
    const row = fieldsOf(parseJson(text));
    if (typeof row.type !== 'string') return text.trim() === '';
    if (visitor.wants(row.type)) visitor.row(row.type, row);
    return true;
  }

  function line(chunk: Buffer, start: number, end: number): void {
    lines += 1;
    if (end === start) return;
    const type = USUAL_START.exec(chunk.toString('latin1', start, Math.min(end, start + 48)))?.[1];
    if (type !== undefined && !visitor.wants(type) && chunk[end - 1] === CLOSING_BRACE) return;
    if (!parse(chunk, start, end)) report('bad-line', 'The line is not a whole JSON event.');
  }

  if (file.endsWith('.zstd')) {
    const offset = visitFrames(file, from.offset, visitor, (batch) => {
      for (let start = 0; start < batch.length; ) {
        const newline = batch.indexOf(10, start);
        const end = newline < 0 ? batch.length : newline;
        line(batch, start, end);
        start = end + 1;
      }
    });
    return { offset, lines };
  }

  let tailEnd: number | undefined;
  const offset = visitLines(file, from.offset, {
    line,
    tooLong() {
      lines += 1;
      report('line-too-long', `The line is over ${LIMITS.logLineBytes} bytes.`);
    },
    tail(chunk, start, end, fileOffset) {
      if (parse(chunk, start, end)) tailEnd = fileOffset + end - start;
    },
  });
  return { offset: tailEnd ?? offset, lines };
}

function visitFrames(file: string, fromOffset: number, visitor: RowVisitor, batch: (lines: Buffer) => void): number {
  const { size } = statSync(file);
  let offset = fromOffset;
  let damagedFrames = 0;
  for (let windowBytes = WINDOW_BYTES; ; ) {
    const window = readRange(file, [offset, Math.min(windowBytes, Math.max(0, size - offset))]);
    const mayGrow = window.length === windowBytes && windowBytes < LIMITS.logLineBytes;
    let start = 0;
    while (start < window.length) {
      const frame = measureFrame(window, start);
      if (frame === 'cut' && (mayGrow || (start > 0 && window.length === windowBytes))) break;
      const plain = typeof frame === 'string' ? frame : decodeFrame(window, start, frame, LIMITS.logLineBytes);
      if (typeof frame !== 'string' && typeof plain !== 'string') {
        batch(plain);
        start = frame.end;
        continue;
      }
      // A frame cut short in mid-file claims its followers' bytes, so its own length cannot be trusted.
      const next = window.indexOf(FRAME_MAGIC, start + 1);
      if (next < 0 && mayGrow) break;
      if (next < 0 && frame === 'cut' && window.length < windowBytes) break;
      const tooLarge = plain === 'too-large' || (next < 0 && frame === 'cut');
      const cause = tooLarge ? `holds over ${LIMITS.logLineBytes} bytes` : 'is damaged';
      const detail = `The zstd frame at byte ${offset + start} ${cause}.`;
      visitor.problem({ code: tooLarge ? 'line-too-long' : 'bad-line', file, detail });
      start = next < 0 ? window.length : next;
      damagedFrames += 1;
      if (damagedFrames === MOST_DAMAGED_FRAMES) return offset + start;
    }
    offset += start;
    if (window.length < windowBytes) return offset;
    windowBytes = start === 0 ? windowBytes * 4 : WINDOW_BYTES;
  }
}
