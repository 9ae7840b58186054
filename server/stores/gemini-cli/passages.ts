import type { Passage } from '../parts.ts';
import { type Fields, fieldsOf } from '../support/json-fields.ts';
import { Chat } from './chat.ts';
import { replayFiles } from './chat-files.ts';

/** An older chat is one object. As a header and a line for each message, it can be cut like a log. */
function asLines(row: Fields): unknown[] {
  const { messages, ...header } = row;
  return Array.isArray(messages) ? [header, ...messages] : [row];
}

/**
 * Cuts a chat's lines after each turn's last reply. A rewind or a compression is a later line, so it falls to the next
 * passage, and Gemini CLI applies it at import. That is why a passage follows the one before it in the file.
 */
export function passagesOf(files: string[], turnIds: string[]): Passage[] {
  const chat = new Chat();
  const awaited = new Set(turnIds);
  const lines: string[] = [];
  const ends: { turnId: string; lineCount: number }[] = [];
  let hasHole = false;
  replayFiles(files, {
    row(row, place) {
      if (hasHole) return;
      for (const line of asLines(row)) {
        chat.add(fieldsOf(line), place);
        const lineCount = lines.push(`${JSON.stringify(line)}\n`);
        const turnId = chat.turnOf(fieldsOf(line).id);
        const last = ends.at(-1);
        if (turnId !== undefined && awaited.delete(turnId)) ends.push({ turnId, lineCount });
        else if (last && last.turnId === turnId) last.lineCount = lineCount;
      }
    },
    problem({ code }) {
      // Gemini CLI passes over a broken line too, but it would have read these.
      if (code !== 'cannot-read' && code !== 'line-too-long') return;
      if (!hasHole) ends.pop();
      hasHole = true;
    },
  });
  return ends.map(({ turnId, lineCount }, at) => ({
    turnId,
    follows: ends[at - 1]?.turnId ?? null,
    rows: lines.slice(ends[at - 1]?.lineCount ?? 0, lineCount).join(''),
  }));
}
