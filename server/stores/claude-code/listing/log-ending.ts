import type { Stats } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { readBefore } from '../../support/byte-range.ts';
import { statFile } from '../../support/disk.ts';
import { stampOfStat } from '../../support/file-stamps.ts';
import { type Fields, fieldsOf, parseJson, stringOf, timeOf } from '../../support/json-fields.ts';
import { factOf } from '../transcript/facts.ts';

const FIRST_BYTES = 4096;
const MOST_BYTES = 1 << 24;

/** Remembers what `find` makes of a log's end. A row can be long, so it is shown ever more until it has an answer. */
function endingReader<Value>(find: (ending: string) => Value | undefined) {
  const known = new LRUCache<string, { stamp: string; value: Value | undefined }>({ max: 50_000 });
  return (file: string, stat: Stats): Value | undefined => {
    const [stamp, last] = [stampOfStat(stat), known.get(file)];
    if (last?.stamp === stamp || !stat.isFile()) return last?.value;
    let value: Value | undefined;
    try {
      for (let length = FIRST_BYTES; value === undefined && length <= MOST_BYTES; length *= 8) {
        value = find(readBefore(file, stat.size, length).toString());
        if (length >= stat.size) break;
      }
    } catch {
      return undefined;
    }
    known.set(file, { stamp, value });
    return value;
  };
}

/** The version that wrote the end of a transcript, and the folder that it was in. */
export const lastWriterOf = endingReader((ending) => {
  const lastText = (field: RegExp) => stringOf(parseJson([...ending.matchAll(field)].at(-1)?.[1] ?? 'null'));
  const [version, cwd] = [
    lastText(/"version":\s*("\d+\.\d+\.\d+")/g),
    lastText(/"cwd":\s*("[^"\\]*(?:\\.[^"\\]*)*")/g),
  ];
  return version && cwd ? { version, cwd } : undefined;
});

/** Undefined for a row that is no step of a turn. */
function leavesTurnOpen(row: Fields): boolean | undefined {
  const fact = factOf(row, [0, 0]);
  if (row.subtype === 'turn_duration' || fact?.type === 'interrupted') return false;
  if (fact?.type === 'prompt') return fact.role !== 'command';
  if (fact?.type === 'result') return true;
  if (fact?.type !== 'reply') return undefined;
  const { content, stop_reason } = fieldsOf(row.message);
  return stop_reason === 'tool_use' || (Array.isArray(content) && fieldsOf(content.at(-1)).type !== 'text');
}

const lastSteps = endingReader((ending) => {
  for (const line of ending.split('\n').reverse()) {
    const row = fieldsOf(parseJson(line.trim()));
    const isMidTurn = leavesTurnOpen(row);
    if (isMidTurn !== undefined) return { isMidTurn, atMs: timeOf(row.timestamp) };
  }
  return undefined;
});

/** The last step in a log, and whether more is to come. Where it is too far back to be found, more is expected. */
export function lastStepOf(file: string): { isMidTurn: boolean; atMs: number } | undefined {
  const stat = statFile(file);
  if (stat.state !== 'ok') return undefined;
  const { size, mtimeMs } = stat.value;
  const step = lastSteps(file, stat.value);
  if (!step) return size > MOST_BYTES ? { isMidTurn: true, atMs: mtimeMs } : undefined;
  return { ...step, atMs: step.atMs || mtimeMs };
}
