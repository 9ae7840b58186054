import { join } from 'node:path';
import type { LocalText } from '../../../shared/model.ts';
import type { CopiedPassage, NewSession, NewSessionTarget } from '../parts.ts';
import { type Fields, fieldsOf, isFields, listOf, parseJson } from '../support/json-fields.ts';
import { NewIds } from './new-ids.ts';
import { type CopyMark, isOlderThan } from './records.ts';

const DAMAGED: LocalText = {
  en: 'The saved conversation is damaged, so a copy of it would be incomplete.',
  zh: '保存的对话已损坏，其副本会不完整。',
};

const tooNew = (version: string): LocalText => ({
  en: `OpenCode ${version} wrote this session, and its import format is not known to Rewindow.`,
  zh: `此会话由 OpenCode ${version} 写入，Rewindow 不了解其导入格式。`,
});

const createdAtMs = (message: Fields): number => Number(fieldsOf(message.time).created) || 0;

/**
 * Undo deletes a patch's files when it does not find the tree, and names them by absolute path. Another folder never
 * has the trees, and this one drops them after a week, so the copy names none.
 */
function copyOfMessage(row: Fields, ids: NewIds): Fields {
  const info = fieldsOf(row.info);
  const [sessionID, messageID] = [ids.session, ids.renew('msg', info.id)];
  const renewed = (fields: Fields, key: string) => (fields[key] ? { [key]: ids.renew('msg', fields[key]) } : {});
  const parts = listOf(row.parts)
    .map(fieldsOf)
    .filter(({ type }) => type !== 'patch' && type !== 'snapshot')
    .map(({ snapshot: _, ...part }) => ({
      ...part,
      ...renewed(part, 'tail_start_id'),
      id: ids.renew('prt', part.id),
      sessionID,
      messageID,
    }));
  return { info: { ...info, ...renewed(info, 'parentID'), id: messageID, sessionID }, parts };
}

/** A message of its own, since the last reply may be missing, or have failed and so not be sent to the model. */
function noteMessage(infos: Fields[], ids: NewIds, { note, nowMs }: NewSessionTarget): Fields {
  const { agent, model } = infos.findLast(({ role }) => role === 'user') ?? {};
  const [sessionID, messageID] = [ids.session, ids.fresh('msg')];
  return {
    info: { id: messageID, sessionID, role: 'user', time: { created: nowMs }, agent, model },
    parts: [{ id: ids.fresh('prt'), sessionID, messageID, type: 'text', text: note, synthetic: true }],
  };
}

export function writeImportFile(
  passages: CopiedPassage[],
  target: NewSessionTarget,
): NewSession | { unsupported: LocalText } {
  const [header, ...rows] = passages.flatMap((passage) => passage.rows.split('\n').filter(Boolean).map(parseJson));
  const { id: from, projectID, version } = fieldsOf(fieldsOf(header).info);
  if (typeof from !== 'string' || typeof version !== 'string' || !rows.every(isFields)) return { unsupported: DAMAGED };
  if (!isOlderThan(version, 2, 0)) return { unsupported: tooNew(version) };

  const { uuid, nowMs, title, folder, note, importFolder } = target;
  const ids = new NewIds(uuid, nowMs);
  const infos = rows.map((row) => fieldsOf(row.info));
  const throughMs = infos.reduce((last, info) => Math.max(last, createdAtMs(info)), 0);
  const info = {
    id: ids.session,
    slug: `copy-${uuid.slice(0, 8)}`,
    projectID,
    directory: folder,
    title,
    version,
    metadata: { rewindow: { id: ids.session, from, throughMs } satisfies CopyMark },
    time: { created: nowMs, updated: nowMs },
  };
  const messages = [...rows.map((row) => copyOfMessage(row, ids)), ...(note ? [noteMessage(infos, ids, target)] : [])];
  const path = join(importFolder, `${ids.session}.json`);
  return {
    nativeId: ids.session,
    files: [{ path, bytes: Buffer.from(JSON.stringify({ info, messages })) }],
    commands: [
      ['opencode', 'import', path],
      ['opencode', '--session', ids.session],
    ],
  };
}
