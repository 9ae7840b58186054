import type { NewSessionTarget } from '../../parts.ts';
import { type Fields, fieldsOf, isFields, listOf, stringOf } from '../../support/json-fields.ts';
import type { NewIds } from '../new-ids.ts';
import { upgradedRows } from './upgraded-rows.ts';

/** Moves, and changes to the instructions, are relative to where the original began. */
const isOfOriginal = ({ type, metadata }: Fields): boolean =>
  type === 'location-switched' || (type === 'system' && fieldsOf(metadata).notice === 'instructions');

/** Media that the original keeps in a table of its own is not there for the copy. */
function withoutStoredMedia(entry: Fields): Fields {
  const state = fieldsOf(entry.state);
  if (!Array.isArray(state.content)) return entry;
  const content = state.content.map(fieldsOf).map((each) => {
    const isStored = each.type === 'file' && !/^(?:data|file|https?):/.test(stringOf(each.uri) ?? '');
    return isStored ? { type: 'text', text: '(file left out)' } : each;
  });
  return { ...entry, state: { ...state, content } };
}

/** Without snapshots, an undo of a copied turn leaves all files alone. */
function copyOfRow({ snapshot: _, files, content, ...row }: Fields, ids: NewIds): Fields {
  return {
    ...row,
    id: ids.renew('msg', row.id),
    ...(Array.isArray(files) && { files: files.filter((file) => 'data' in fieldsOf(file)) }),
    ...(Array.isArray(content) && { content: listOf(content).map(fieldsOf).map(withoutStoredMedia) }),
  };
}

/** The file that `opencode session import` takes. Rows may be of either version. */
export function v2Import(info: Fields, recorded: Fields[], ids: NewIds, target: NewSessionTarget): Fields {
  const { folder, note, nowMs } = target;
  const rows = recorded.flatMap((row) => (isFields(row.info) ? upgradedRows(row) : [row]));
  const { agent, model } = rows.findLast(({ type }) => type === 'assistant') ?? {};
  const tokens = { input: 0, output: 0, reasoning: 0, cache: { read: 0, write: 0 } };
  return {
    info: { ...info, agent, model, cost: 0, tokens, location: { directory: folder } },
    messages: [
      ...rows.filter((row) => !isOfOriginal(row)).map((row) => copyOfRow(row, ids)),
      ...(note ? [{ id: ids.fresh('msg'), type: 'synthetic', time: { created: nowMs }, text: note }] : []),
    ],
  };
}
