import { statSync } from 'node:fs';
import { causeOf, isMissing } from '../../domain/system-error.ts';
import { readBefore, readRange } from '../support/byte-range.ts';
import { fieldsOf, parseJson } from '../support/json-fields.ts';
import { decodeFrame, loadZstd, measureFrame } from '../support/zstd.ts';
import { type Conversation, conversationVisitor, emptyConversation, type LogHeader, readHeader } from './log-events.ts';
import { type LogPosition, visitRows } from './log-rows.ts';

const SEAL_BYTES = 32;
const HEADER_BYTES = 16 * 1024;

export interface SessionLog extends LogPosition {
  file: string;
  /** The bytes just before the offset. If they differ later, the log was rewritten and is read again. */
  seal: string;
  conversation: Conversation;
}

interface ReadOptions {
  previous?: SessionLog;
  keepsEdits?: boolean;
}

function sealAt(file: string, offset: number): string {
  return readBefore(file, offset, SEAL_BYTES).toString('base64');
}

export async function readLog(file: string, { previous, keepsEdits }: ReadOptions = {}): Promise<SessionLog> {
  await loadZstd();
  const fresh = (): SessionLog => ({ file, offset: 0, lines: 0, seal: '', conversation: emptyConversation() });
  try {
    const resumes = previous?.file === file && previous.offset > 0 && previous.seal === sealAt(file, previous.offset);
    const log = resumes ? structuredClone(previous) : fresh();
    const position = visitRows(file, log, conversationVisitor(log.conversation, keepsEdits));
    return { ...log, ...position, seal: sealAt(file, position.offset) };
  } catch (error) {
    const log = fresh();
    if (!isMissing(error)) log.conversation.problems.push({ code: 'cannot-read', file, detail: causeOf(error) });
    return log;
  }
}

/** Only the first line. Null where it cannot be had; `readLog` reports why. `loadZstd` must have finished. */
export function peekHeader(file: string): LogHeader | null {
  let bytes: Buffer | string;
  try {
    bytes = readRange(file, [0, HEADER_BYTES]);
  } catch {
    return null;
  }
  if (file.endsWith('.zstd')) {
    const frame = measureFrame(bytes, 0);
    bytes = typeof frame === 'string' ? frame : decodeFrame(bytes, 0, frame, HEADER_BYTES * 64);
  }
  if (typeof bytes === 'string') return null;
  const row = fieldsOf(parseJson(new TextDecoder().decode(bytes).split('\n', 1)[0] ?? ''));
  return row.type === 'session' ? readHeader(row) : null;
}

/** A copy that Rewindow wrote is uncompressed within its frames, and ends with a row dated as its header is. */
export function isUnusedCopy(file: string, { seedLength, createdAtMs }: LogHeader): boolean {
  const ending = `"session/end-seed","seq":${seedLength},"time":${createdAtMs},"data":{}}\n`;
  try {
    return seedLength > 0 && readBefore(file, statSync(file).size, ending.length).toString() === ending;
  } catch {
    return false;
  }
}
