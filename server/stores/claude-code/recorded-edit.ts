import { dirname, join } from 'node:path';
import { type ByteRange, readRange } from '../support/byte-range.ts';
import { blocksOf, type Fields, fieldsOf, isFields, listOf, parseJson, stringOf } from '../support/json-fields.ts';
import type { CallRows } from './activity.ts';

export interface Replacement {
  oldString: string;
  newString: string;
  replaceAll: boolean;
}

export interface Hunk {
  oldStart: number;
  oldLines: number;
  newLines: number;
  lines: string[];
}

/** One successful call of a file tool, as the transcript has it. Its texts are not bytes. */
export interface RecordedEdit {
  /** The whole new text, from Write or NotebookEdit. */
  content?: string;
  replacements: Replacement[];
  /** The text before the call, with CRLF folded. Left out for large files. */
  original?: string;
  created: boolean;
  patch: Hunk[];
  /** Only the call's input is recorded, which the tool may have adjusted. */
  isInputOnly: boolean;
  version: string | undefined;
}

function rowAt(transcript: string, { log }: CallRows, range: ByteRange): Fields {
  try {
    return fieldsOf(
      parseJson(
        readRange(log ? join(dirname(transcript), log) : transcript, range)
          .toString()
          .trim(),
      ),
    );
  } catch {
    return {};
  }
}

function hunksOf(value: unknown): Hunk[] {
  return listOf(value).map((hunk) => {
    const { oldStart, oldLines, newLines, lines } = fieldsOf(hunk);
    const texts = listOf(lines).filter((line) => typeof line === 'string');
    return { oldStart: Number(oldStart), oldLines: Number(oldLines), newLines: Number(newLines), lines: texts };
  });
}

function replacementsOf(fields: Fields): Replacement[] {
  return (Array.isArray(fields.edits) ? fields.edits.filter(isFields) : [fields]).flatMap((edit) => {
    const oldString = stringOf(edit.oldString ?? edit.old_string);
    const newString = stringOf(edit.newString ?? edit.new_string);
    const replaceAll = (edit.replaceAll ?? edit.replace_all) === true;
    return oldString === undefined || newString === undefined ? [] : { oldString, newString, replaceAll };
  });
}

/** Undefined where the rows are no longer there, or say too little. */
export function readEdit(transcript: string, rows: CallRows): RecordedEdit | undefined {
  const row = rowAt(transcript, rows, rows.result);
  const answers = blocksOf(row).filter(({ type }) => type === 'tool_result');
  const [answer] = answers;
  if (!answer || answers.length > 1) return undefined;
  const details = fieldsOf(row.toolUseResult);
  let content = stringOf(details.updated_file ?? details.content);
  let replacements = replacementsOf(details);
  const isInputOnly = content === undefined && replacements.length === 0;
  if (isInputOnly) {
    const call = blocksOf(rowAt(transcript, rows, rows.call)).find(({ id }) => id === answer.tool_use_id);
    content = stringOf(fieldsOf(call?.input).content);
    replacements = replacementsOf(fieldsOf(call?.input));
    if (content === undefined && replacements.length === 0) return undefined;
  }
  const original = stringOf(details.originalFile ?? details.original_file ?? details.originalFileContents);
  const created =
    details.type === 'create' ||
    (replacements[0]?.oldString === '' && !original) ||
    (isInputOnly && (stringOf(answer.content) ?? '').startsWith('File created successfully'));
  const patch = hunksOf(details.structuredPatch);
  return { content, replacements, original, created, patch, isInputOnly, version: stringOf(row.version) };
}

/** What a shell result's diff says of a file that the command created or deleted. */
export function readShellDiff(transcript: string, rows: CallRows, path: string) {
  const { files } = fieldsOf(fieldsOf(rowAt(transcript, rows, rows.result).toolUseResult).bashEditDiff);
  const file = fieldsOf(listOf(files).find((entry) => fieldsOf(entry).filePath === path));
  const [created, deleted] = [file.created === true, file.deleted === true];
  const [hunk, ...others] = hunksOf(file.hunks);
  const lines = hunk?.lines.filter((line) => line.startsWith(created ? '+' : '-')) ?? [];
  const isWhole =
    (created || deleted) && others.length === 0 && lines.length === (created ? hunk?.newLines : hunk?.oldLines);
  const ending = hunk?.lines.at(-1)?.startsWith('\\') ? '' : '\n';
  return { created, deleted, text: isWhole ? lines.map((line) => line.slice(1)).join('\n') + ending : undefined };
}
