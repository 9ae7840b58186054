import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { relativeInside, resolveRecorded } from '../../domain/recorded-path.ts';
import type { ContinuePart, NewSessionTarget, Passage } from '../parts.ts';
import { type Fields, fieldsOf, isFields, parseJson, stringOf } from '../support/json-fields.ts';
import { noveltyOf } from './inventory.ts';
import { rolloutFileAt, threadIdAt } from './layout.ts';
import { inventoryFor, type Place } from './listing.ts';
import { folderOf, patchIn, type Turn } from './rollout.ts';
import { firstLineOf, readRollout, textAt } from './rollout-files.ts';
import { readThread } from './thread.ts';

/** All that its file has since the turn before it. */
function rowsOf(turn: Turn): string {
  const { turns } = readRollout(turn.file).sink;
  const from = turns[turns.findIndex(({ id }) => id === turn.id) - 1]?.endOffset ?? 0;
  return textAt(turn.file, [from, turn.endOffset - from]);
}

/** Moves what Codex and Rewindow act on. What the model saw stays as it was, with the old paths. */
function moveRow(row: Fields, threadId: string, { workspace, folder }: NewSessionTarget): void {
  const moved = (path: string): string => {
    const inside = relativeInside(workspace, folderOf(path, workspace));
    const there = inside === null ? undefined : resolveRecorded(folder, inside);
    return there && path.startsWith('file://') ? pathToFileURL(there).href : (there ?? path);
  };
  if (row.type === 'response_item') return;
  const [payload, item] = [fieldsOf(row.payload), patchIn(row)];
  for (const key of ['thread_id', 'session_id']) if (key in payload) payload[key] = threadId;
  for (const part of new Set([payload, item, fieldsOf(payload.thread_settings)])) {
    if (typeof part.cwd === 'string') part.cwd = moved(part.cwd);
    for (const key of ['runtime_workspace_roots', 'workspace_roots'])
      if (Array.isArray(part[key])) part[key] = part[key].map(String).map(moved);
  }
  if (!isFields(item.changes)) return;
  item.changes = Object.fromEntries(
    Object.entries(item.changes).map(([path, change]) => {
      const to = stringOf(fieldsOf(change).move_path);
      return [moved(path), to ? { ...fieldsOf(change), move_path: moved(to) } : change];
    }),
  );
}

/** A new thread in one file that points into no other, so that it outlives the original. */
export const continuing: ContinuePart<Place> = {
  start: ['codex'],

  async read(store, entry) {
    const inventory = await inventoryFor(store, entry);
    const thread = inventory.threads.get(entry.nativeId);
    const { turns = [], problems = [] } = thread ? readThread(inventory, thread) : {};
    // A copy that lacked the start of the conversation would pass for a whole one.
    if (!thread || problems.some(({ code }) => code === 'broken-chain')) return [];
    const header = `${firstLineOf(thread.current.file)}\n`;
    return turns.map(
      ({ id, parentId, stretch }): Passage => ({
        turnId: id,
        follows: parentId,
        rows: (parentId ? '' : header) + stretch.map(rowsOf).join(''),
      }),
    );
  },

  write(passages, target) {
    const { uuid, root, note, nowMs } = target;
    const recorded = passages.flatMap((passage) => passage.rows.split('\n').map(parseJson)).filter(isFields);
    const [header = {}] = recorded;
    const { history_base: _base, forked_from_ordinal_exclusive: _end, ...meta } = fieldsOf(header.payload);
    if (header.type !== 'session_meta' || noveltyOf(meta)) {
      const en = `Codex ${meta.cli_version} wrote this conversation in a format that Rewindow does not know.`;
      return { unsupported: { en, zh: `此对话由 Codex ${meta.cli_version} 写入，Rewindow 还不认识它的格式。` } };
    }
    const [id, timestamp] = [threadIdAt(nowMs, uuid), new Date(nowMs).toISOString()];
    const rows: Fields[] = [
      { ...header, timestamp, payload: { ...meta, id, timestamp, forked_from_id: meta.id } },
      ...recorded.filter(({ type }) => type !== 'session_meta'),
    ];
    // A copy that the end hook took lacks the row that closes its last turn.
    const kinds = rows.map(({ payload }) => fieldsOf(payload).type);
    const last = rows[kinds.lastIndexOf('task_started')];
    if (
      last &&
      !kinds.slice(kinds.lastIndexOf('task_started')).some((it) => it === 'task_complete' || it === 'turn_aborted')
    ) {
      const payload = { type: 'task_complete', turn_id: fieldsOf(last.payload).turn_id, last_agent_message: null };
      rows.push({ timestamp: rows.at(-1)?.timestamp, type: 'event_msg', payload });
    }
    const message = { type: 'message', role: 'developer', content: [{ type: 'input_text', text: note }] };
    if (note) rows.push({ timestamp, type: 'response_item', payload: message });
    const lines = rows.map((row, ordinal) => {
      moveRow(row, id, target);
      return `${JSON.stringify(meta.history_mode === 'paginated' ? { ...row, ordinal } : row)}\n`;
    });
    return {
      nativeId: id,
      files: [{ path: join(root, rolloutFileAt(nowMs, id)), bytes: Buffer.from(lines.join('')) }],
      commands: [['codex', 'resume', id]],
    };
  },
};
