import { type Fields, fieldsOf, listOf, stringOf } from '../../support/json-fields.ts';

function toolEntry({ callID: id, tool: name, state }: Fields, created: unknown): Fields {
  const { status, input, output, error } = fieldsOf(state);
  const result =
    status === 'completed'
      ? { status, content: [{ type: 'text', text: stringOf(output) ?? '' }] }
      : { status: 'error', error: { type: 'tool.execution', message: stringOf(error) ?? 'Interrupted' } };
  return { type: 'tool', id, name, state: { input: fieldsOf(input), ...result }, time: { created } };
}

function attachmentsOf({ type, url, mime, filename: name }: Fields): Fields[] {
  const data = type === 'file' && /^data:[^,]*;base64,(.*)$/s.exec(String(url))?.[1];
  return data ? [{ data, mime, name, source: { type: 'inline' } }] : [];
}

/**
 * A message that was pinned under version 1, as the rows of version 2, whose import takes no others. A compaction is
 * left out, so the model gets the turns that it stood for. So is reasoning, which is only valid as it was signed.
 */
export function upgradedRows(message: Fields): Fields[] {
  const { id, role, time, agent, mode, providerID, modelID, summary, finish } = fieldsOf(message.info);
  const { created, completed = created } = fieldsOf(time);
  const parts = listOf(message.parts).map(fieldsOf);
  if (summary === true || parts.some(({ type }) => type === 'compaction')) return [];
  if (role === 'user') {
    const textOf = (synthetic: boolean) =>
      parts
        .filter((part) => !part.ignored && Boolean(part.synthetic) === synthetic)
        .flatMap((part) => stringOf(part.text ?? part.prompt) ?? [])
        .join('\n');
    const [text, added, files] = [textOf(false), textOf(true), parts.flatMap(attachmentsOf)];
    const prompt = text || files.length > 0 ? [{ id, type: 'user', time: { created }, text, files }] : [];
    return [...prompt, ...(added ? [{ id: `${id}+`, type: 'synthetic', time: { created }, text: added }] : [])];
  }
  const content = parts.flatMap((part) => {
    if (part.type === 'tool') return [toolEntry(part, created)];
    return part.type === 'text' ? [{ type: 'text', text: part.text }] : [];
  });
  const ending = { time: { created, completed }, finish: finish === 'tool-calls' ? finish : 'stop' };
  return [{ id, type: 'assistant', agent: agent ?? mode, model: { id: modelID, providerID }, content, ...ending }];
}
