import { parse } from 'jsonc-parser';
import type { Problem } from '../../../shared/model.ts';
import { readText } from '../support/disk.ts';
import { type Fields, fieldsOf, isFields, listOf, parseJson, stringOf } from '../support/json-fields.ts';
import { Survey } from '../support/survey.ts';
import { logsIn } from './listing.ts';
import { messagesFileIn, newerVersion } from './manifest.ts';

export interface Call {
  name: string;
  input: unknown;
  /** Left out for a call that never returned. */
  result?: unknown;
  fromMs: number;
  toMs: number;
  bySubagent: boolean;
}

export interface Exchange {
  id: string;
  prompt: string;
  startedAtMs: number;
  endedAtMs: number;
  calls: Call[];
}

function messagesIn(file: string, survey: Survey): Fields[] {
  const text = survey.value(readText(file));
  if (text === undefined) return [];
  const whole = parseJson(text);
  // Cline rewrites the file in place. A forgiving parser gives what precedes a tear, and the torn message is dropped.
  const { version, messages } = fieldsOf(whole ?? parse(text));
  const newer = newerVersion(file, version);
  if (newer) survey.problems.push(newer);
  else if (whole === undefined || !Array.isArray(messages))
    survey.problems.push({ code: 'bad-record', file, detail: 'It is cut short or damaged, so turns may be missing.' });
  return listOf(messages)
    .slice(0, whole === undefined ? -1 : undefined)
    .filter(isFields);
}

const blocksIn = ({ content }: Fields): Fields[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : listOf(content).filter(isFields);

/** Cline's own notices to the model have the user's role too, but not this wrapping. */
function promptIn(message: Fields): string | undefined {
  if (message.role !== 'user') return undefined;
  const text = blocksIn(message)
    .flatMap((block) => stringOf(block.text) ?? [])
    .join('\n')
    .replace(/<mode_notice>.*?<\/mode_notice>/gs, '');
  return /^\s*<(user_input|user_command)\b[^>]*>(.*)<\/\1>/s.exec(text)?.[2]?.trim();
}

function exchangesIn(messages: Fields[], bySubagent: boolean): Exchange[] {
  const exchanges: Exchange[] = [];
  const pending = new Map<unknown, Call>();
  let atMs = 0;
  for (const [index, message] of messages.entries()) {
    if (typeof message.ts === 'number') atMs = message.ts;
    // A subagent's task is not wrapped, and nor need a first prompt from another client be.
    const prompt = promptIn(message) ?? (index === 0 ? (stringOf(blocksIn(message)[0]?.text) ?? '') : undefined);
    if (prompt !== undefined) {
      const id = stringOf(message.id) ?? `message-${atMs}-${index}`;
      exchanges.push({ id, prompt, startedAtMs: atMs, endedAtMs: atMs, calls: [] });
    }
    const exchange = exchanges.at(-1);
    if (!exchange) continue;
    // A notice can come long afterwards, as when the session is resumed.
    if (message.role === 'assistant') exchange.endedAtMs = atMs;
    for (const { type, id, name, input, tool_use_id: answered, content } of blocksIn(message)) {
      const call = pending.get(answered);
      if (type === 'tool_use') {
        const made = { name: stringOf(name) ?? '', input, fromMs: atMs, toMs: atMs, bySubagent };
        pending.set(id, made);
        exchange.calls.push(made);
      } else if (type === 'tool_result' && call) {
        call.result = (typeof content === 'string' && parseJson(content)) || content;
        call.toMs = atMs;
        exchange.endedAtMs = atMs;
      }
    }
  }
  return exchanges;
}

/** A session's prompts with their calls. A subagent's calls count for the turn during which they were made. */
export function readConversation(folder: string): { exchanges: Exchange[]; problems: Problem[] } {
  const survey = new Survey();
  const own = messagesFileIn(folder);
  const exchanges = exchangesIn(messagesIn(own, survey), false);
  const others = logsIn(folder).filter((file) => file !== own);
  for (const call of others.flatMap((file) => exchangesIn(messagesIn(file, survey), true)).flatMap((it) => it.calls)) {
    const exchange = exchanges.findLast(({ startedAtMs }) => startedAtMs <= call.fromMs);
    if (!exchange) continue;
    exchange.calls.push(call);
    exchange.endedAtMs = Math.max(exchange.endedAtMs, call.toMs);
  }
  for (const { calls } of exchanges) calls.sort((a, b) => a.fromMs - b.fromMs);
  return { exchanges, problems: survey.problems };
}
