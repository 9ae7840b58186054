import { parseJson, timeOf } from '../../support/json-fields.ts';
import { callOf, type Fact, isTellingAttachment, keyOf, type Link, parentKeyOf } from './facts.ts';

// Reads the bulky rows without parsing them, where they are spelled exactly as Claude Code writes them. Rows are
// matched as Latin-1, one character to a byte. A quote inside a JSON string is always escaped, so a pattern with a
// bare quote can only match structure.

export const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
export const SCALAR = String.raw`(?:${STRING}|[\w.-]+)`;
/** A pattern that runs over a whole row keeps a note for each escape, so a larger row is parsed instead. */
export const WHOLE_ROW_BYTES = 1 << 20;

/** Rows that repeat the conversation or hold the agent's own state. */
const IGNORED_TYPES = new Set(
  `api-request api-request-blob api-request-shape api-request-route call-started tools-used cost-state atis-latch
   agent-name permission-mode mode`.split(/\s+/),
);
const IGNORED_HEAD = new RegExp(`^\\{"type":"(?:${[...IGNORED_TYPES].join('|')})",`);
/** After a crash, the next row is written straight behind the one that was cut short, and lends it its ending. */
const FOREIGN_ENDING = /"(?:uuid|gitBranch|isSnapshotUpdate|backupTime)":/;

const HEAD_BYTES = 640;
const ENDING_BYTES = 192;
const STRING_FIELDS = String.raw`(?:"(?!requestSessionId)\w+":${STRING},)*?`;
const STAMP = String.raw`"uuid":"([\w-]+)","timestamp":"([\w:.+-]+)"`;
const CHAINED_HEAD = new RegExp(
  String.raw`^\{"parentUuid":(?:null|"([\w-]+)"),"isSidechain":(?:false|true),${STRING_FIELDS}(?:` +
    String.raw`"message":\{"(?:id|model)":${STRING},${STRING_FIELDS}"content":(\[)|` +
    String.raw`"type":"user","message":\{"role":"user","content":\[\{"tool_use_id":"([\w-]+)","type":"tool_result",` +
    String.raw`"content":(?:\[\{"type":"image","source":\{"type":"base64","data":)?"|` +
    String.raw`"attachment":\{"type":"(\w+)"|` +
    String.raw`"type":"system","subtype":"turn_duration",(?:"\w+":\d+,)*"timestamp":"([\w:.+-]+)","uuid":"([\w-]+)")`,
);
const REPLY_BLOCK = new RegExp(
  String.raw`\{"type":"(?:(?:text|thinking)"(?:,"\w+":${STRING})*|tool_use","id":"([\w-]+)","name":"(\w+)",` +
    String.raw`"input":\{(?:"replace_all":\w+,)?"(file_path|command)":(${STRING})` +
    String.raw`(?:,"(?!file_path|notebook_path|command|run_in_background)\w+":${SCALAR})*\}` +
    String.raw`(?:,"caller":\{"type":"direct"\})?)\}\],"stop_reason":`,
  'y',
);
const MESSAGE_ID = /"message":\{(?:"model":"[\w.-]*",)?"id":"([\w-]+)"/;
const REPLY_TAIL = new RegExp(String.raw`"type":"assistant",${STAMP}[^{}]*\}$`, 'y');
const RESULT_MIDDLE = new RegExp(
  String.raw`^(?:"\}\]\}|.{3}","is_error":false\}\]\}|.{3}","media_type":"[\w/]+"\}\}\]\}\]\}),${STAMP},` +
    String.raw`"toolUseResult":\{"(filePath|stdout|type":"(?:text|image|create|update))"`,
  's',
);
const ATTACHMENT_MIDDLE = new RegExp(String.raw`^\},"type":"attachment",${STAMP}`);

const NEXT_KEY = Buffer.from(',"');
const ATTACHMENT_END = Buffer.from('},"type":"attachment","uuid":"');
const SHELL_DIFF = Buffer.from('EditDiff"');
const [CLOSING_BRACE, LETTER_T] = Buffer.from('}t');

export const isIgnoredType = (type: string): boolean => IGNORED_TYPES.has(type);

function linkOf(parentId: string | undefined, id = '', timestamp = ''): Link {
  return { key: keyOf(id), parent: parentKeyOf(parentId), atMs: timeOf(timestamp) };
}

const fromLatin1 = (text: string) => (/[\x80-\xff]/.test(text) ? Buffer.from(text, 'latin1').toString() : text);

function skimReply(text: string, head: RegExpExecArray, offset: number): Fact | undefined {
  REPLY_BLOCK.lastIndex = head[0].length;
  const block = REPLY_BLOCK.exec(text);
  const messageId = MESSAGE_ID.exec(head[0])?.[1];
  if (!block || !messageId) return undefined;
  REPLY_TAIL.lastIndex = text.indexOf('"type":"assistant",', REPLY_BLOCK.lastIndex);
  const tail = REPLY_TAIL.exec(text);
  // Only rows that a fork copied have `requestSessionId`.
  if (!tail || text.includes('SessionId"', REPLY_BLOCK.lastIndex)) return undefined;
  const [, id, name, field, spelled] = block;
  const value = spelled && parseJson(fromLatin1(spelled));
  if (spelled && value === undefined) return undefined;
  const call = field && callOf({ id, name, input: field === 'command' ? { command: value } : { file_path: value } });
  const { key, parent, atMs } = linkOf(head[1], tail[1], tail[2]);
  const message = keyOf(messageId);
  return {
    key,
    parent,
    atMs,
    type: 'reply',
    message,
    calls: call ? [call] : [],
    row: call ? [offset, text.length] : undefined,
  };
}

function skimResult(row: Buffer, head: RegExpExecArray, offset: number): Fact | undefined {
  // The first key after the content shows whether the block has any other field, or the row any other block.
  const nextKey = row.indexOf(NEXT_KEY, head[0].length);
  const middle = nextKey > 0 && RESULT_MIDDLE.exec(row.toString('latin1', nextKey - 4, nextKey + ENDING_BYTES));
  if (!middle || (middle[3] === 'stdout' && row.includes(SHELL_DIFF, nextKey))) return undefined;
  const ending = row.toString('latin1', Math.max(nextKey, row.length - HEAD_BYTES));
  if (!ending.includes('UUID":"')) return undefined;
  const { key, parent, atMs } = linkOf(head[1], middle[1], middle[2]);
  const outcomes = [{ key: keyOf(head[3] ?? ''), outcome: 'done' as const }];
  return { key, parent, atMs, type: 'result', outcomes, row: [offset, row.length] };
}

function skimAttachment(row: Buffer, head: RegExpExecArray): Fact | undefined {
  const end = isTellingAttachment(head[4] ?? '') ? -1 : row.indexOf(ATTACHMENT_END);
  const middle = end > 0 && ATTACHMENT_MIDDLE.exec(row.toString('latin1', end, end + ENDING_BYTES));
  return middle ? bystander(linkOf(head[1], middle[1], middle[2])) : undefined;
}

const bystander = ({ key, parent, atMs }: Link): Fact => ({ key, parent, atMs, type: 'other' });

/** Gives the row's fact, `ignored` for a row of no interest, or undefined where it has to be parsed. */
export function skim(chunk: Buffer, start: number, end: number, offset: number): Fact | 'ignored' | undefined {
  if (chunk[end - 1] !== CLOSING_BRACE) return undefined;
  if (chunk[start + 2] === LETTER_T) {
    if (!IGNORED_HEAD.test(chunk.toString('latin1', start, Math.min(end, start + 32)))) return undefined;
    const ending = chunk.toString('latin1', Math.max(start, end - ENDING_BYTES), end);
    return FOREIGN_ENDING.test(ending) ? undefined : 'ignored';
  }
  const opening = chunk.toString('latin1', start, Math.min(end, start + HEAD_BYTES));
  const head = CHAINED_HEAD.exec(opening);
  if (!head) return undefined;
  if (head[2]) {
    return end - start > WHOLE_ROW_BYTES ? undefined : skimReply(chunk.toString('latin1', start, end), head, offset);
  }
  if (head[3]) return skimResult(chunk.subarray(start, end), head, offset);
  if (head[4]) return skimAttachment(chunk.subarray(start, end), head);
  const isAlone = end - start <= HEAD_BYTES && !opening.includes('{', 1);
  return isAlone ? bystander(linkOf(head[1], head[6], head[5])) : undefined;
}
