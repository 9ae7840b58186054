import type { LocalText } from '../../../shared/model.ts';
import { relativeInside, resolveRecorded, rulesOf } from '../../domain/recorded-path.ts';
import type { ContinuePart, NewSessionTarget } from '../parts.ts';
import { type Fields, fieldsOf, isFields, listOf, parseJson, stringOf } from '../support/json-fields.ts';
import { projectHashOf } from './projects.ts';
import { EDIT_TOOLS, messagesOf, noteText, unknownPartsOf } from './rows.ts';

const NEWER_CHAT: LocalText = {
  en: 'This chat has rows that Rewindow does not know, so it cannot tell what Gemini CLI’s /rewind would change in a copy.',
  zh: '此对话含有 Rewindow 不认识的记录，因此无法确定 Gemini CLI 的 /rewind 会在副本中改动什么。',
};

/** Where a file of the workspace is in the new folder. Undefined for one outside the workspace. */
function moved({ workspace, folder }: NewSessionTarget, path: string): string | undefined {
  const inside = relativeInside(workspace, resolveRecorded(workspace, path));
  return inside === null ? undefined : resolveRecorded(folder, inside);
}

/** `/rewind` reverts the file at `filePath` for every result that has a `diffStat`. */
function redirect(call: Fields, target: NewSessionTarget): void {
  const [shown, args] = [fieldsOf(call.resultDisplay), fieldsOf(call.args)];
  const [shownPath, askedPath] = [stringOf(shown.filePath), stringOf(args.file_path)];
  const path = shownPath && moved(target, shownPath);
  if (path) shown.filePath = path;
  else delete shown.diffStat;
  // Without a `filePath`, only the arguments name the file.
  const isNamedByArguments = shownPath === undefined && EDIT_TOOLS.includes(stringOf(call.name) ?? '');
  if (isNamedByArguments && askedPath && rulesOf(askedPath).isAbsolute(askedPath)) {
    args.file_path = moved(target, askedPath) ?? askedPath;
  }
}

/** A resumed chat may write in each of its `directories`, and the original workspace is one of them. */
function redirectFolders(settings: Fields, target: NewSessionTarget): void {
  if (!Array.isArray(settings.directories)) return;
  settings.directories = settings.directories.map((folder) => moved(target, String(folder)) ?? folder);
}

/** A file for `gemini --session-file`, which makes a session of it under a new id. */
export const writeImportFile: ContinuePart['write'] = (passages, target) => {
  const { uuid, importFolder, folder, title, note, nowMs } = target;
  const rows = passages.flatMap((passage) => passage.rows.split('\n').map(parseJson)).filter(isFields);
  if (rows.some((row) => unknownPartsOf(row).length > 0)) return { unsupported: NEWER_CHAT };
  for (const row of rows) {
    redirectFolders(fieldsOf(row.$set ?? row), target);
    for (const call of messagesOf(row).flatMap(({ toolCalls }) => listOf(toolCalls))) redirect(fieldsOf(call), target);
  }
  const timestamp = new Date(nowMs).toISOString();
  if (note.trim()) rows.push({ id: uuid, timestamp, type: 'user', content: [{ text: noteText(note) }] });
  // A chat can lack its header, without which nothing is imported. A subagent's would not be listed.
  rows.push({ $set: { sessionId: uuid, projectHash: projectHashOf(folder), kind: 'main', summary: title } });
  const path = rulesOf(importFolder).join(importFolder, `gemini-${uuid}.jsonl`);
  return {
    files: [{ path, bytes: Buffer.from(rows.map((row) => `${JSON.stringify(row)}\n`).join('')) }],
    commands: [['gemini', '--session-file', path]],
  };
};
