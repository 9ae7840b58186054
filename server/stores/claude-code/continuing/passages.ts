import { join } from 'node:path';
import type { Passage } from '../../parts.ts';
import type { ScannedTurn } from '../../store.ts';
import { isPlainName } from '../../support/disk.ts';
import { blocksOf, type Fields, fieldsOf, isFields, parseJson, stringOf } from '../../support/json-fields.ts';
import { visitLines } from '../../support/log-lines.ts';
import { snapshotOf } from '../transcript/checkpoints.ts';

interface Line {
  position: number;
  text: string;
}

interface Message extends Line {
  id: string;
  parentId: string | undefined;
  /** `aside` is written beside a message, and `other` is typed or ends a stretch of the conversation. */
  kind: 'reply' | 'result' | 'aside' | 'other';
  /** The model's own id, which the rows of one reply share. */
  replyId: string | undefined;
}

function kindOf(row: Fields): Message['kind'] {
  if (row.type === 'assistant') return 'reply';
  if (row.type !== 'user') return row.subtype === 'compact_boundary' ? 'other' : 'aside';
  const [first] = blocksOf(row);
  return first?.type === 'tool_result' || stringOf(first?.text)?.startsWith('[Request interrupted')
    ? 'result'
    : 'other';
}

function readRows(transcript: string) {
  const messages = new Map<string, Message>();
  const snapshots = new Map<string, (Line & { backups: string[] })[]>();
  const line = (chunk: Buffer, start: number, end: number, position: number): void => {
    const text = chunk.toString('utf8', start, end).trim();
    const row = parseJson(text);
    if (!isFields(row)) return;
    const [id, snapshot] = [stringOf(row.uuid), snapshotOf(row)];
    if (snapshot) {
      const backups = snapshot.entries.flatMap(({ backup }) => backup ?? []);
      snapshots.set(snapshot.id, [...(snapshots.get(snapshot.id) ?? []), { position, text, backups }]);
    } else if (id && !messages.has(id) && row.isSidechain !== true) {
      const [parentId, replyId] = [stringOf(row.parentUuid ?? row.logicalParentUuid), fieldsOf(row.message).id];
      messages.set(id, { position, text, id, parentId, kind: kindOf(row), replyId: stringOf(replyId) });
    }
  };
  visitLines(transcript, 0, { line, tail: line, tooLong: () => {} });
  const children = new Map<string | undefined, Message[]>();
  for (const message of messages.values()) {
    children.set(message.parentId, [...(children.get(message.parentId) ?? []), message]);
  }
  return { messages, snapshots, childrenOf: ({ id }: Message) => children.get(id) ?? [] };
}

/**
 * A turn's passage is its chain of rows, from its last reply up to where another passage has the chain, with the other
 * results of parallel calls. So a compaction after a turn goes with the next one.
 */
export function passagesOf(transcript: string, backupFolder: string, turns: ScannedTurn[]): Passage[] {
  const { messages, snapshots, childrenOf } = readRows(transcript);
  const prompts = new Set(turns.map(({ nativeId }) => nativeId));
  const takenBy = new Map<string | undefined, string>();
  const backupsOf = new Map<string | null, Set<string>>();

  return turns.flatMap(({ nativeId: turnId }): Passage | [] => {
    const prompt = messages.get(turnId);
    if (!prompt) return [];
    const below = new Set([prompt]);
    for (const row of below) for (const child of childrenOf(row)) if (!prompts.has(child.id)) below.add(child);
    const work = [...below].filter(({ kind }) => kind === 'reply' || kind === 'result');
    const ending = new Set([work.reduce((a, b) => (a === prompt || b.position > a.position ? b : a), prompt)]);
    for (const row of ending) for (const child of childrenOf(row)) if (child.kind === 'aside') ending.add(child);

    const own = new Set<Message>();
    let above = [...ending].at(-1);
    for (; above && !own.has(above) && !takenBy.has(above.id); above = messages.get(above.parentId ?? ''))
      own.add(above);
    const follows = takenBy.get(above?.id) ?? null;
    const replies = new Set([...own].map(({ replyId }) => replyId));
    for (const row of own) {
      for (const child of childrenOf(row)) {
        const isBeside = child.kind === 'result' || (child.kind === 'reply' && replies.has(child.replyId));
        if (isBeside && below.has(child)) own.add(child);
      }
    }
    for (const { id } of own) takenBy.set(id, turnId);

    const checkpoints = [...own].flatMap(({ id }) => snapshots.get(id) ?? []);
    const backups = new Set(checkpoints.flatMap((row) => row.backups).filter(isPlainName));
    backupsOf.set(turnId, backups);
    const lines: Line[] = [...own, ...checkpoints].sort((a, b) => a.position - b.position);
    const files = [...backups].flatMap((name) => (backupsOf.get(follows)?.has(name) ? [] : join(backupFolder, name)));
    return { turnId, follows, rows: lines.map(({ text }) => `${text}\n`).join(''), files };
  });
}
