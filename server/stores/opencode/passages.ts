import type { Passage } from '../parts.ts';
import type { ScannedTurn, SessionEntry, Store } from '../store.ts';
import { openConversations, type Place } from './inventory.ts';
import type { ExportedMessage, SessionRecord } from './records.ts';

function headerOf({ id, projectId, directory, version }: SessionRecord): object {
  return { info: { id, projectID: projectId, directory, version } };
}

/** A turn ends with its last reply, so a compaction that follows it goes with the next turn. */
function endsOf(messages: ExportedMessage[], turns: ScannedTurn[]): Map<string, number> {
  const turnIds = new Set(turns.map(({ nativeId }) => nativeId));
  const ends = new Map<string, number>();
  let turnId: string | undefined;
  for (const [at, { id, isReply }] of messages.entries()) {
    if (turnIds.has(id)) turnId = id;
    if (turnId && (isReply || id === turnId)) ends.set(turnId, at + 1);
  }
  return ends;
}

/** One message a line, as OpenCode exports it. They stop at a damaged one, which a copy would silently lack. */
export async function readPassages(store: Store, entry: SessionEntry<Place>, turns: ScannedTurn[]): Promise<Passage[]> {
  const conversations = openConversations(store, entry.place);
  try {
    const session = conversations.session(entry.nativeId);
    if (!session) return [];
    const messages = conversations.exported(entry.nativeId);
    const passages: Passage[] = [];
    let start = 0;
    for (const [turnId, end] of endsOf(messages, turns)) {
      const follows = passages.at(-1)?.turnId ?? null;
      const rows = [...(follows ? [] : [headerOf(session)]), ...messages.slice(start, end).map(({ row }) => row)];
      if (rows.includes(undefined)) break;
      passages.push({ turnId, follows, rows: rows.map((row) => `${JSON.stringify(row)}\n`).join('') });
      start = end;
    }
    return passages;
  } finally {
    conversations.close();
  }
}
