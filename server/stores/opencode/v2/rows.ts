import { type Fields, fieldsOf, listOf, stringOf } from '../../support/json-fields.ts';
import { Message, Part } from '../records.ts';
import type { OutlineRow } from './outline.ts';

// A row of OpenCode 2, in the shapes of version 1.

const TOOL_NAMES: Record<string, string> = { subagent: 'task', patch: 'apply_patch' };

/** The tool's own record of its files leaves out where a moved one came from. */
function filesOfPatch(patchText: string): Fields[] {
  const sections = patchText.matchAll(
    /^\*\*\* (Add|Update|Delete) File: *(.+)\r?\n(?:\*\*\* Move to: *(.+)\r?\n)?((?:\+.*\r?\n)*)/gm,
  );
  return [...sections].map(([, verb, path = '', movePath, added = '']) => ({
    filePath: path.trim(),
    movePath: movePath?.trim(),
    // Adding may as well replace a file.
    ...(verb === 'Add' ? { after: added.replace(/^\+/gm, '') } : { type: verb?.toLowerCase() }),
  }));
}

function toolPart({ name, state, time }: Fields): Fields {
  const { status, input, metadata, error, content } = fieldsOf(state);
  const [given, recorded] = [fieldsOf(input), fieldsOf(metadata)];
  const answer = stringOf(fieldsOf(listOf(content)[0]).text) ?? '';
  const didNotRun = status === 'streaming' || fieldsOf(error).type === 'permission.rejected';
  return {
    type: 'tool',
    tool: TOOL_NAMES[String(name)] ?? name,
    state: {
      status: didNotRun ? 'pending' : status,
      error: fieldsOf(error).message,
      time: { start: fieldsOf(time).created, end: fieldsOf(time).completed },
      input: { filePath: given.path, ...given },
      metadata: {
        exists: answer.startsWith('Created file') ? false : answer.startsWith('Wrote file') || undefined,
        sessionId: recorded.sessionID,
        ...recorded,
        ...(name === 'patch' && { files: filesOfPatch(stringOf(given.patchText) ?? '') }),
      },
    },
  };
}

function rawPartsOf(type: string, data: Fields): Fields[] {
  const { text, command, summary, content } = data;
  if (type === 'user' || type === 'synthetic') return [{ type: 'text', text, synthetic: type === 'synthetic' }];
  if (type === 'compaction') return [{ type }, { type: 'text', text: summary }];
  if (type === 'shell') {
    return [{ type: 'text', text: `!${command}` }, toolPart({ name: 'shell', state: { input: { command } } })];
  }
  if (type !== 'assistant') return [];
  const { start, end, files } = fieldsOf(data.snapshot);
  return [
    { type: 'step-start', snapshot: start },
    ...listOf(content).flatMap((entry) => (fieldsOf(entry).type === 'tool' ? [toolPart(fieldsOf(entry))] : [])),
    { type: 'step-finish', snapshot: end },
    { type: 'patch', files },
  ];
}

export const partsOf = (type: string, data: Fields): Part[] => rawPartsOf(type, data).map((part) => Part.parse(part));

export function messageOf({ id, openerId, folder, createdAtMs }: OutlineRow, { time, error }: Fields): Message {
  return Message.parse({
    role: openerId === id ? 'user' : 'assistant',
    parentID: openerId,
    time: { created: createdAtMs, ...fieldsOf(time) },
    path: folder,
    error: { name: fieldsOf(error).type === 'aborted' ? 'MessageAbortedError' : undefined },
  });
}
