import type { NewSessionTarget } from '../parts.ts';
import { type Fields, fieldsOf, listOf } from '../support/json-fields.ts';
import type { NewIds } from './new-ids.ts';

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
function noteMessage(rows: Fields[], ids: NewIds, { note, nowMs }: NewSessionTarget): Fields {
  const { agent, model } = rows.map((row) => fieldsOf(row.info)).findLast(({ role }) => role === 'user') ?? {};
  const [sessionID, messageID] = [ids.session, ids.fresh('msg')];
  return {
    info: { id: messageID, sessionID, role: 'user', time: { created: nowMs }, agent, model },
    parts: [{ id: ids.fresh('prt'), sessionID, messageID, type: 'text', text: note, synthetic: true }],
  };
}

/** The file that `opencode import` takes. */
export function v1Import(info: Fields, rows: Fields[], ids: NewIds, target: NewSessionTarget): Fields {
  return {
    info: { ...info, slug: `copy-${target.uuid.slice(0, 8)}`, directory: target.folder },
    messages: [...rows.map((row) => copyOfMessage(row, ids)), ...(target.note ? [noteMessage(rows, ids, target)] : [])],
  };
}
