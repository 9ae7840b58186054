import { join } from 'node:path';
import type { LocalText } from '../../../shared/model.ts';
import { relativeInside, resolveRecorded, rulesOf } from '../../domain/recorded-path.ts';
import type { ContinuePart, NewSessionTarget } from '../parts.ts';
import { type Fields, fieldsOf, isFields, listOf, parseJson, stringOf } from '../support/json-fields.ts';
import { storedFrame } from '../support/zstd.ts';
import { sessionFolder } from './home.ts';
import { passagesOf } from './passages.ts';
import type { LogPlace } from './sessions.ts';
import { entriesOf, mayBeFolder } from './store-files.ts';

const WHERE_IT_IS = {
  en: 'Then open the newest session under "Ungrouped". If DSH is running, it is already there.',
  zh: '然后打开“未分组”（Ungrouped）下最新的会话。如果 DSH 正在运行，它已经在那里了。',
};

const SUBAGENT: LocalText = {
  en: 'This is a subagent’s conversation, which DeepSeek Harness opens only under its parent. Continue the parent instead.',
  zh: '这是子代理的对话，DeepSeek Harness 只能在其父会话下打开它。请改为从父会话继续。',
};

const untried = (version: unknown): LocalText => ({
  en: `This log is in format ${version} of DeepSeek Harness, and only copies of format 0 are known to open.`,
  zh: `此日志采用 DeepSeek Harness 的第 ${version} 版格式，目前只确认第 0 版的副本可以打开。`,
});

/**
 * DSH refuses to start when its logs are not all in the encoding that it is set to. A pin cannot know that setting of
 * a later day, so this is the one look at the disk.
 */
function compressesLogs(root: string): boolean {
  const foldersIn = (folder: string) =>
    entriesOf(folder, []).flatMap((entry) => (mayBeFolder(entry) ? join(folder, entry.name) : []));
  for (const project of foldersIn(join(root, 'sessions'))) {
    for (const session of foldersIn(project)) {
      const log = entriesOf(session, []).find(({ name }) => /^session.*\.jsonl(?:\.zstd)?$/.test(name));
      if (log) return log.name.endsWith('.zstd');
    }
  }
  return true;
}

function movePaths(fields: Fields, { workspace, folder }: NewSessionTarget): Fields {
  for (const key of ['file_path', 'path', 'workdir']) {
    const path = stringOf(fields[key]);
    const inside = path && rulesOf(workspace).isAbsolute(path) ? relativeInside(workspace, path) : null;
    if (inside !== null) fields[key] = resolveRecorded(folder, inside);
  }
  return fields;
}

/** Whatever replays calls must find the new folder's files. The model is sent other rows, which stay as it saw them. */
function moveEvent({ type, data: payload }: Fields, target: NewSessionTarget): void {
  if (!String(type).startsWith('tool/')) return;
  const data = fieldsOf(payload);
  const input = typeof data.arguments === 'string' ? parseJson(data.arguments) : undefined;
  if (isFields(input)) data.arguments = JSON.stringify(movePaths(input, target));
  for (const named of [data.arguments, data.meta, ...listOf(fieldsOf(data.meta).diffs)]) {
    movePaths(fieldsOf(named), target);
  }
}

function closingEvents({ uuid, title, note }: NewSessionTarget): Fields[] {
  const source = { kind: 'plugin', plugin: 'rewindow', form: 'notice', summary: 'Rewindow' };
  const message = { content: [{ type: 'text', text: note }], source, role: 'user', id: uuid };
  return [
    { type: 'session/title', data: { title, messageSeqs: [], source: { kind: 'user' } } },
    ...(note ? [{ type: 'user/message', data: message, surfaceOp: 'append' }] : []),
    { type: 'session/end-seed', data: {} },
  ];
}

/** A fork as DSH makes them. It has no undo of its own, and the plugins' records go by session id, so none is inherited. */
const write: ContinuePart['write'] = (passages, target) => {
  const { uuid, root, workspace, folder, nowMs } = target;
  const [header = {}, ...events] = passages.flatMap(({ rows }) => rows.split('\n').map(parseJson)).filter(isFields);
  if (header.version !== 0) return { unsupported: untried(header.version ?? '?') };
  if (header.origin === 'subagent') return { unsupported: SUBAGENT };
  if (folder !== workspace) for (const event of events) moveEvent(event, target);
  let seq = Number(events.at(-1)?.seq);
  const closing = closingEvents(target).map(({ type, ...rest }) => ({ type, seq: ++seq, time: nowMs, ...rest }));
  const id = `session-${uuid}`;
  // Prompts and reminders that were still queued stay behind, since DSH takes none from below `seedLength`.
  const first = { ...header, id, createdAt: nowMs, cwd: folder, parentSession: header.id, seedLength: seq };
  const lines = [first, ...events, ...closing].map((row) => Buffer.from(`${JSON.stringify(row)}\n`));
  const path = join(sessionFolder(root, folder, id), 'session.jsonl');
  const file = compressesLogs(root)
    ? { path: `${path}.zstd`, bytes: Buffer.concat(lines.map(storedFrame)) }
    : { path, bytes: Buffer.concat(lines) };
  return { nativeId: id, files: [file], commands: [continuing.start], hint: WHERE_IT_IS };
};

export const continuing: ContinuePart<LogPlace> = {
  start: ['dsh', 'web'],
  read: async (_store, { nativeId, place: { log } }) => (log === null ? [] : passagesOf(nativeId, log)),
  write,
};
