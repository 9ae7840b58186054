import { join } from 'node:path';
import { relativeInside, resolveRecorded, rulesOf } from '../../../domain/recorded-path.ts';
import type { ContinuePart, CopiedPassage, NewSessionTarget } from '../../parts.ts';
import { type Fields, fieldsOf, isFields, parseJson, stringOf } from '../../support/json-fields.ts';
import { backupFolder, type Place, slugOf } from '../layout.ts';
import { snapshotOf } from '../transcript/checkpoints.ts';
import { passagesOf } from './passages.ts';

/** Claude Code shortens a longer name with a hash that is not ours to compute. */
const LONGEST_SLUG = 200;

function moved(path: string, { workspace, folder }: NewSessionTarget): string | undefined {
  const inside = relativeInside(workspace, resolveRecorded(workspace, path));
  return inside === null ? undefined : resolveRecorded(folder, inside);
}

/** An entry of a snapshot, for the new folder. One that names a file elsewhere is dropped, or `/rewind` would write there. */
function movedEntry(key: string, entry: unknown, target: NewSessionTarget): [string, Fields][] {
  const [path, fields] = [moved(key, target), fieldsOf(entry)];
  if (path === undefined) return [];
  const { isAbsolute, dirname } = rulesOf(path);
  const parent = fields.realParentDir === undefined ? {} : { realParentDir: dirname(path) };
  return [[isAbsolute(key) ? path : key, { ...fields, ...parent }]];
}

function movedSnapshot(row: Fields, target: NewSessionTarget): Fields[] {
  if (target.folder === target.workspace) return [row];
  if (typeof row.trackingPath === 'string') {
    return movedEntry(row.trackingPath, row.backup, target).map(([trackingPath, backup]) => ({
      ...row,
      trackingPath,
      backup,
    }));
  }
  const snapshot = fieldsOf(row.snapshot);
  const entries = Object.entries(fieldsOf(snapshot.trackedFileBackups));
  const trackedFileBackups = Object.fromEntries(entries.flatMap(([key, entry]) => movedEntry(key, entry, target)));
  return [{ ...row, snapshot: { ...snapshot, trackedFileBackups } }];
}

/** Its text stays as the model saw it, with the old paths. `forkedFrom` is as `/branch` writes it, and says whose those are. */
function copiedMessage(row: Fields, target: NewSessionTarget): Fields {
  const elsewhere = fieldsOf(row.forkedFrom).cwd ?? (target.folder === target.workspace ? undefined : target.workspace);
  return {
    ...row,
    sessionId: target.uuid,
    cwd: moved(stringOf(row.cwd) ?? '.', target) ?? target.folder,
    ...(row.type === 'user' && { forkedFrom: { sessionId: row.sessionId, messageUuid: row.uuid, cwd: elsewhere } }),
  };
}

/** As a hook's context. A `user` row would be given an invented reply. */
function noteRow({ uuid, note, folder, nowMs }: NewSessionTarget, last: Fields): Fields {
  return {
    parentUuid: last.uuid,
    isSidechain: false,
    attachment: {
      type: 'hook_additional_context',
      content: [note],
      hookName: 'Rewindow',
      toolUseID: 'rewindow',
      hookEvent: 'SessionStart',
    },
    type: 'attachment',
    uuid,
    timestamp: new Date(nowMs).toISOString(),
    cwd: folder,
    sessionId: uuid,
    version: last.version,
  };
}

/** With a backup missing, `/rewind` fails or, in older versions, only deletes. So no checkpoint up to that one is offered. */
function withoutBrokenCheckpoints(rows: Fields[], backups: Set<string>): Fields[] {
  const snapshots = rows.map(snapshotOf);
  const ids = [...new Set(snapshots.flatMap((snapshot) => snapshot?.id ?? []))];
  const broken = new Set(
    snapshots.flatMap((each) => (each?.entries.some(({ backup }) => backup && !backups.has(backup)) ? each.id : [])),
  );
  const dropped = new Set<string | undefined>(ids.slice(0, ids.findLastIndex((id) => broken.has(id)) + 1));
  return rows.filter((_, position) => !dropped.has(snapshots[position]?.id));
}

function write(passages: CopiedPassage[], target: NewSessionTarget): ReturnType<ContinuePart['write']> {
  const { uuid, root, folder, title, note } = target;
  const backups = new Map(passages.flatMap(({ files }) => files.map((file) => [file.name, file])));
  const recorded = passages.flatMap((passage) => passage.rows.split('\n').map(parseJson)).filter(isFields);
  const last = recorded.findLast((row) => row.uuid) ?? {};
  const version = stringOf(recorded.findLast((row) => row.version)?.version) ?? '2.';
  if (!version.startsWith('2.')) {
    const en = `Claude Code ${version} wrote this conversation, and only copies of version 2 are known to open.`;
    return { unsupported: { en, zh: `此对话由 Claude Code ${version} 写入，目前只确认第 2 版的副本可以打开。` } };
  }
  if (slugOf(folder).length > LONGEST_SLUG) {
    const en = `Claude Code would not find the session, since the folder's path is over ${LONGEST_SLUG} characters long.`;
    return { unsupported: { en, zh: `目录路径超过 ${LONGEST_SLUG} 个字符，Claude Code 将找不到该会话。` } };
  }
  const rows = withoutBrokenCheckpoints(recorded, new Set(backups.keys())).flatMap<Fields>((row) =>
    row.uuid ? copiedMessage(row, target) : movedSnapshot(row, target),
  );
  const named = new Set(rows.flatMap((row) => snapshotOf(row)?.entries.map(({ backup }) => backup) ?? []));
  if (note) rows.push(noteRow(target, last));
  rows.push({ type: 'custom-title', customTitle: title, sessionId: uuid });
  return {
    nativeId: uuid,
    files: [
      // `/rewind` takes a file that is older than its backup, and of the same size, for unchanged. An edit may share
      // the backup's tick of the clock, and setting a time rounds it.
      ...[...backups.values()].flatMap(({ name, ...copy }) =>
        named.has(name) ? { path: join(backupFolder(root, uuid), name), ...copy, mtimeMs: copy.mtimeMs - 1000 } : [],
      ),
      {
        path: join(root, 'projects', slugOf(folder), `${uuid}.jsonl`),
        bytes: Buffer.from(rows.map((row) => `${JSON.stringify(row)}\n`).join('')),
      },
    ],
    commands: [['claude', '--resume', uuid]],
  };
}

export const continuing: ContinuePart<Place> = {
  start: ['claude'],
  read: async ({ root }, { nativeId, place: { transcript } }, turns) =>
    transcript ? passagesOf(join(root, transcript), backupFolder(root, nativeId), turns) : [],
  write,
};
