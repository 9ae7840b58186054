import { parseJson, timeOf } from '../support/json-fields.ts';
import { type Fact, isTellingAttachment, keyOf, type Link, parentKeyOf, replyOf } from './facts.ts';

// Reads the bulky rows without parsing them, where they are spelled exactly as Claude Code writes them.
// A quote inside a JSON string is always escaped, so a pattern with a bare quote can only match structure.

/** Rows that repeat the conversation or hold the agent's own state. */
const IGNORED_TYPE =
  /api-request(?:-blob|-shape|-route)?|call-started|tools-used|cost-state|atis-latch|queue-operation|agent-name|(?:permission-)?mode/;

const HEAD_BYTES = 512;
const IGNORED_HEAD = new RegExp(`^\\{"type":"(?:${IGNORED_TYPE.source})",`);
const STRING_FIELDS = String.raw`(?:"\w+":"[^"\\]*(?:\\.[^"\\]*)*",)*?`;
const CHAINED_HEAD = new RegExp(
  String.raw`^\{"parentUuid":(?:null|"([\w-]+)"),"isSidechain":(?:false|true),${STRING_FIELDS}(?:` +
    String.raw`"message":\{"(?:id|model)":"[^"\\]*",${STRING_FIELDS}"content":(\[)|` +
    String.raw`"type":"user","message":\{"role":"user","content":\[\{"tool_use_id":"([\w-]+)","type":"tool_result",|` +
    String.raw`"attachment":\{"type":"(\w+)")`,
);
const STAMP = String.raw`"uuid":"([\w-]+)","timestamp":"([\w:.+-]+)"`;
const REPLY_TAIL = new RegExp(String.raw`^"type":"assistant",${STAMP}[^{]*\}\r?$`);
const RESULT_MIDDLE = new RegExp(
  String.raw`(?:["\]]|"is_error":false)\}\]\},${STAMP},"toolUseResult":\{"(filePath|stdout|type":"(?:text|image|pdf|notebook|create|update))"`,
);
const ATTACHMENT_MIDDLE = new RegExp(String.raw`^\},"type":"attachment",${STAMP}`);

const RESULT_CONTENT_END = Buffer.from(']},"uuid":"');
const ATTACHMENT_END = Buffer.from('},"type":"attachment","uuid":"');
const SHELL_DIFF = Buffer.from('EditDiff"');
const [CLOSING_BRACE, CARRIAGE_RETURN, LETTER_T] = Buffer.from('}\rt');

function linkOf(parentId: string | undefined, [, id = '', timestamp]: RegExpExecArray): Link {
  return { key: keyOf(id), parent: parentKeyOf(parentId), atMs: timeOf(timestamp) };
}

function skimReply(row: Buffer, head: RegExpExecArray, offset: number): Fact | undefined {
  const text = row.toString('latin1');
  const contentStart = head[0].length - 1;
  const contentEnd = text.indexOf('],"stop_reason":', contentStart) + 1;
  const tailStart = text.lastIndexOf('"type":"assistant","uuid":"');
  const tail = contentEnd > 0 && tailStart > contentEnd && REPLY_TAIL.exec(text.slice(tailStart));
  // Only rows that a fork copied have `requestSessionId`.
  if (!tail || text.includes('SessionId"', contentEnd)) return undefined;
  const firstCall = text.indexOf('_use"', contentStart);
  const hasCalls = firstCall >= 0 && firstCall < contentEnd;
  const blocks = hasCalls ? parseJson(row.toString('utf8', contentStart, contentEnd)) : [];
  return Array.isArray(blocks) ? replyOf(linkOf(head[1], tail), blocks, [offset, row.length]) : undefined;
}

function skimResult(row: Buffer, head: RegExpExecArray, offset: number): Fact | undefined {
  const contentEnd = row.indexOf(RESULT_CONTENT_END, head[0].length);
  const middle = contentEnd > 0 && RESULT_MIDDLE.exec(row.toString('latin1', contentEnd - 17, contentEnd + 160));
  if (!middle || (middle[3] === 'stdout' && row.includes(SHELL_DIFF, contentEnd))) return undefined;
  // A row that a crash cut short, with the next one written straight after it, has another ending.
  const ending = row.toString('latin1', Math.max(contentEnd, row.length - 2 * HEAD_BYTES));
  if (!ending.includes('UUID":"') && !head[0].includes('"version":"')) return undefined;
  const { key, parent, atMs } = linkOf(head[1], middle);
  const outcomes = [{ key: keyOf(head[3] ?? ''), outcome: 'done' as const }];
  return { key, parent, atMs, type: 'result', outcomes, row: [offset, row.length] };
}

function skimAttachment(row: Buffer, head: RegExpExecArray): Fact | undefined {
  const end = isTellingAttachment(head[4] ?? '') ? -1 : row.indexOf(ATTACHMENT_END);
  const middle = end > 0 && ATTACHMENT_MIDDLE.exec(row.toString('latin1', end, end + 160));
  return middle ? { ...linkOf(head[1], middle), type: 'other' } : undefined;
}

/** Gives the row's fact, `ignored` for a row of no interest, or undefined where it has to be parsed. */
export function skim(chunk: Buffer, start: number, end: number, offset: number): Fact | 'ignored' | undefined {
  if (chunk[chunk[end - 1] === CARRIAGE_RETURN ? end - 2 : end - 1] !== CLOSING_BRACE) return undefined;
  if (chunk[start + 2] === LETTER_T) {
    return IGNORED_HEAD.test(chunk.toString('latin1', start, Math.min(end, start + 32))) ? 'ignored' : undefined;
  }
  const head = CHAINED_HEAD.exec(chunk.toString('latin1', start, Math.min(end, start + HEAD_BYTES)));
  if (!head) return undefined;
  const row = chunk.subarray(start, end);
  if (head[2]) return skimReply(row, head, offset);
  return head[3] ? skimResult(row, head, offset) : skimAttachment(row, head);
}

const SNAPSHOT_ENDING = /^"timestamp":"[\w:.-]{24}"\},"isSnapshotUpdate":(?:false|true)\}\r?$/;
const SNAPSHOT_ENDING_BYTES = 80;

/** Knows a snapshot row that repeats the one before it but for its time. Some versions write a million of them. */
export class SnapshotEcho {
  #row: Buffer | undefined;
  #timeStart = 0;

  remember(chunk: Buffer, start: number, end: number): void {
    const ending = chunk.toString('latin1', Math.max(start, end - SNAPSHOT_ENDING_BYTES), end);
    const at = ending.indexOf('"timestamp":"');
    this.#row = SNAPSHOT_ENDING.test(ending.slice(at)) ? Buffer.from(chunk.subarray(start, end)) : undefined;
    this.#timeStart = end - start - ending.length + at + '"timestamp":"'.length;
  }

  matches(chunk: Buffer, start: number, end: number): boolean {
    const row = this.#row;
    if (row?.length !== end - start || chunk[end - 1] !== row[row.length - 1]) return false;
    return chunk.compare(row, 0, this.#timeStart, start, start + this.#timeStart) === 0;
  }
}
