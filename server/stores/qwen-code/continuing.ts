import { join } from 'node:path';
import { relativeInside, resolveRecorded } from '../../domain/recorded-path.ts';
import type { ContinuePart, NewSessionTarget, Passage } from '../parts.ts';
import { type Fields, fieldsOf, isFields, listOf, parseJson } from '../support/json-fields.ts';
import { visitLines } from '../support/log-lines.ts';
import { backupFolder, type Place, transcriptOf } from './layout.ts';
import type { Entry } from './snapshots.ts';
import { transcripts } from './transcript.ts';

const SNAPSHOT = 'file_history_snapshot';

/** The other system rows are the old session's own bookkeeping. */
const isCopied = ({ type, subtype }: Fields): boolean =>
  type !== 'system' || subtype === 'chat_compression' || subtype === 'at_command';

function rowsIn(transcript: string): Map<unknown, Fields> {
  const rows = new Map<unknown, Fields>();
  function line(chunk: Buffer, start: number, end: number): void {
    const row = fieldsOf(parseJson(chunk.toString('utf8', start, end)));
    if (row.uuid)
      rows.set(row.uuid, isCopied(row) || row.subtype === SNAPSHOT ? row : { ...row, systemPayload: undefined });
  }
  visitLines(transcript, 0, { line, tooLong: () => {} });
  return rows;
}

function passagesOf(transcript: string, backups: string): Passage[] {
  const { turns, snapshots } = transcripts.read(transcript).sink;
  const rows = rowsIn(transcript);
  const endings = new Map<unknown, string>(turns.map(({ id, lastRowId }) => [lastRowId, id]));
  const needed = new Map<string | null, Set<string>>();
  const isGood = (entry: Entry) => !entry.hasFailed && !snapshots.isOverwritten(entry);
  return turns.map(({ id, lastRowId, snapshot }): Passage => {
    const chain = new Set<Fields>();
    let row = rows.get(lastRowId);
    for (; row && !chain.has(row) && (chain.size === 0 || !endings.has(row.uuid)); row = rows.get(row.parentUuid))
      chain.add(row);
    const follows = (row && !chain.has(row) && endings.get(row.uuid)) || null;
    const own = [...chain].reverse();
    const entries = [...(snapshot?.entries.values() ?? [])];
    const backupOf = (entry: Entry) => ({
      ...{ backupFileName: entry.name, version: entry.version, backupTime: new Date(entry.atMs).toISOString() },
      ...(!isGood(entry) && { failed: true }),
    });
    // One row stands for all the repeats of the turn's snapshot. A name that now has other contents counts as failed.
    const trackedFileBackups = Object.fromEntries(entries.map((entry) => [entry.key, backupOf(entry)]));
    const merged = snapshot && {
      ...own.findLast(({ subtype }) => subtype === SNAPSHOT),
      systemPayload: { snapshots: [{ timestamp: new Date(snapshot.atMs).toISOString(), trackedFileBackups }] },
    };
    const kept = own.filter(isCopied).flatMap((each) => (each.uuid === id && merged ? [each, merged] : each));
    const names = new Set(entries.filter(isGood).flatMap(({ name }) => name ?? []));
    needed.set(id, names);
    const files = [...names].flatMap((name) => (needed.get(follows)?.has(name) ? [] : join(backups, name)));
    return { turnId: id, follows, rows: kept.map((each) => `${JSON.stringify(each)}\n`).join(''), files };
  });
}

/** Qwen Code's rewind writes a relative path into the new folder. One that leads elsewhere is dropped. */
function movedSnapshot(payload: unknown, promptId: string, stored: Set<unknown>, target: NewSessionTarget): Fields {
  const snapshot = fieldsOf(listOf(fieldsOf(payload).snapshots)[0]);
  const entries = Object.entries(fieldsOf(snapshot.trackedFileBackups)).flatMap(([key, entry]) => {
    const inside = relativeInside(target.workspace, resolveRecorded(target.workspace, key));
    if (inside === null && target.folder !== target.workspace) return [];
    const { backupFileName: name } = fieldsOf(entry);
    return [[inside ?? key, name === null || stored.has(name) ? entry : { ...fieldsOf(entry), failed: true }]];
  });
  return { snapshots: [{ ...snapshot, promptId, trackedFileBackups: Object.fromEntries(entries) }] };
}

export const continuing: ContinuePart<Place> = {
  start: ['qwen'],
  read: async (_store, { place: { transcript, backups } }) => (transcript ? passagesOf(transcript, backups) : []),

  write(passages, target) {
    const { uuid: sessionId, root, workspace, folder, title, note, nowMs } = target;
    const recorded = passages.flatMap((passage) => passage.rows.split('\n').map(parseJson)).filter(isFields);
    const { version } = recorded.at(-1) ?? {};
    if (!String(version).startsWith('0.')) {
      const en = `Qwen Code ${version} wrote this conversation, and only copies of versions before 1.0 are known to open.`;
      return { unsupported: { en, zh: `此对话由 Qwen Code ${version} 写入，目前只确认 1.0 之前版本的副本可以打开。` } };
    }
    const backups = new Map(passages.flatMap(({ files }) => files.map((file) => [file.name, file])));
    const stored = new Set(backups.keys());
    const moved = (path: unknown) => {
      const inside = typeof path === 'string' ? relativeInside(workspace, path) : null;
      return inside === null ? path : resolveRecorded(folder, inside);
    };
    let promptCount = 0;
    const copies = recorded.map((row): Fields => {
      if (row.type === 'user' && !row.subtype) promptCount++;
      if (row.subtype === SNAPSHOT)
        row.systemPayload = movedSnapshot(row.systemPayload, `${sessionId}########${promptCount - 1}`, stored, target);
      // What the model saw stays as it was, with the old paths.
      const display = fieldsOf(fieldsOf(row.toolCallResult).resultDisplay);
      for (const key of ['filePath', 'directory']) if (key in display) display[key] = moved(display[key]);
      return { ...row, forkedFrom: { sessionId: row.sessionId, messageUuid: row.uuid } };
    });
    const own = { timestamp: new Date(nowMs).toISOString(), provenance: 'system', version };
    // A plain `user` row would be a turn of its own.
    const message = { role: 'user', parts: [{ text: note }] };
    const rows: Fields[] = [
      ...copies,
      ...(note ? [{ ...own, uuid: `${sessionId}-note`, type: 'user', subtype: 'notification', message }] : []),
      {
        ...own,
        uuid: sessionId,
        type: 'system',
        subtype: 'custom_title',
        systemPayload: { customTitle: title, titleSource: 'manual' },
      },
    ];
    const lines = rows.map((row, at) =>
      JSON.stringify({ ...row, parentUuid: rows[at - 1]?.uuid ?? null, sessionId, cwd: folder }),
    );
    return {
      nativeId: sessionId,
      files: [
        // Its rewind takes a file that is older than its backup, and of the same size, for unchanged.
        ...[...backups.values()].map(({ name, ...copy }) => ({
          path: join(backupFolder(root, sessionId), name),
          ...copy,
        })),
        { path: transcriptOf(root, folder, sessionId), bytes: Buffer.from(`${lines.join('\n')}\n`) },
      ],
      commands: [['qwen', '--resume', sessionId]],
    };
  },
};
