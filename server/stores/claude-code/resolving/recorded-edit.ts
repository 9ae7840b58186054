import { dirname, join } from 'node:path';
import type { Hunk } from '../../evidence/hunks.ts';
import { type ByteRange, readRange } from '../../support/byte-range.ts';
import { blocksOf, type Fields, fieldsOf, isFields, listOf, parseJson, stringOf } from '../../support/json-fields.ts';
import type { CallRows } from '../scanning/activity.ts';

export interface Replacement {
  oldString: string;
  newString: string;
  replaceAll: boolean;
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

export function rowAt(transcript: string, { log }: CallRows, range: ByteRange | undefined): Fields {
  if (!range) return {};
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

export function hunksOf(value: unknown): Hunk[] {
  return listOf(value).map((hunk) => {
    const { oldStart, oldLines, newStart, newLines, lines } = fieldsOf(hunk);
    const texts = listOf(lines).filter((line) => typeof line === 'string');
    return {
      oldStart: Number(oldStart),
      oldLines: Number(oldLines),
      newStart: Number(newStart),
      newLines: Number(newLines),
      lines: texts,
    };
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

/** Read shows no more lines than this, and no longer ones. */
const READ_LIMIT = 2000;

/** The text of a Read that has only its numbered lines, as a subagent's may. */
function fromNumberedLines(shown: string): string | undefined {
  const lines = shown.replace(/\n*<system-reminder>.*$/s, '').split('\n');
  const texts = lines.map((line, at) => {
    const [, number, text] = /^ *(\d+)[\t→](.*)$/s.exec(line) ?? [];
    return Number(number) === at + 1 ? text : undefined;
  });
  const isWhole = lines.length < READ_LIMIT && texts.every((text) => text !== undefined && text.length < READ_LIMIT);
  return isWhole ? texts.join('\n') : undefined;
}

/** The file's text, if the Read gave all of it. */
export function readWholeText(transcript: string, rows: CallRows): string | undefined {
  const row = rowAt(transcript, rows, rows.result);
  const [answer, ...others] = blocksOf(row);
  if (!answer || others.length > 0) return undefined;
  if (row.toolUseResult !== undefined) {
    const { content, startLine, numLines, totalLines, truncatedByTokenCap } = fieldsOf(
      fieldsOf(row.toolUseResult).file,
    );
    const isWhole = startLine === 1 && numLines === totalLines && !truncatedByTokenCap && typeof content === 'string';
    return isWhole && content.split('\n').length === totalLines ? content : undefined;
  }
  const call = blocksOf(rowAt(transcript, rows, rows.call)).find(({ id }) => id === answer.tool_use_id);
  const { offset, limit } = fieldsOf(call?.input);
  return call && offset === undefined && limit === undefined
    ? fromNumberedLines(stringOf(answer.content) ?? '')
    : undefined;
}
