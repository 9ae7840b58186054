import { endingsOf, type FileText, fold, toCrlf } from '../../evidence/file-text.ts';
import type { Hunk } from '../../evidence/hunks.ts';
import type { Edit } from '../../evidence/turn-log.ts';
import { isOlder } from '../layout.ts';
import type { RecordedEdit, Replacement } from './recorded-edit.ts';

function replace(text: string, { oldString, newString, replaceAll }: Replacement): string | undefined {
  if (oldString === '') return newString;
  // Deleting a line's text takes its newline too.
  const withNewline = newString === '' && !oldString.endsWith('\n') && text.includes(`${oldString}\n`);
  const target = withNewline ? `${oldString}\n` : oldString;
  if (!text.includes(target)) return undefined;
  return replaceAll ? text.replaceAll(target, () => newString) : text.replace(target, () => newString);
}

/** The patch shows leading tabs as spaces, so it gives only the quotes that the tool curled. */
function curlQuotes(text: string, patch: Hunk[]): string {
  const straighten = (line: string) => line.replace(/[“”]/g, '"').replace(/[‘’]/g, "'");
  const lines = text.split('\n');
  let shift = 0;
  for (const hunk of patch) {
    let index = hunk.oldStart - 1 + shift;
    for (const patchLine of hunk.lines.filter((line) => /^[+ ]/.test(line))) {
      const [line, curled] = [lines[index] ?? '', patchLine.slice(1).trimStart()];
      const body = line.trimStart();
      if (patchLine.startsWith('+') && body && straighten(body) === straighten(curled)) {
        lines[index] = line.slice(0, -body.length) + curled;
      }
      index++;
    }
    shift += hunk.newLines - hunk.oldLines;
  }
  return lines.join('\n');
}

function replaceIn(file: FileText, edit: RecordedEdit): FileText | undefined {
  const { isCrlf, isMixed } = endingsOf(file.text);
  const strings = edit.replacements.flatMap(({ oldString, newString }) => [oldString, newString]);
  const replaceEach = (start: string) =>
    edit.replacements.reduce<string | undefined>(
      (text, one) => (text === undefined ? text : replace(text, one)),
      start,
    );
  // Of mixed endings, 2.1.358 touches only those inside the edit; 2.1.150 unifies them all.
  const inPlace = isMixed && !isOlder(edit.version, '2.1.358') ? replaceEach(file.text) : undefined;
  let text = inPlace ?? replaceEach(fold(file.text));
  if (text === undefined) return undefined;
  const hasCurlyQuotes = edit.replacements.some(({ oldString }) => /[“”‘’]/.test(oldString));
  if (hasCurlyQuotes) text = curlQuotes(text, edit.patch);
  if (inPlace === undefined && isCrlf) text = toCrlf(text);
  const isGuess =
    hasCurlyQuotes ||
    strings.some((string) => string.includes('\r')) ||
    (isMixed && (inPlace === undefined || strings.some((string) => string === '' || string.includes('\n'))));
  return { ...file, text, doubt: file.doubt ?? (isGuess ? 'from-log-text' : undefined) };
}

function overwrite(file: FileText | undefined, content: string, edit: RecordedEdit): FileText {
  if (edit.created) return { text: content, encoding: 'utf8' };
  const encoding = file?.encoding ?? 'utf8';
  const isFileSure = file !== undefined && !file.doubt;
  // Over a CRLF file, 2.0.x puts a CR before every LF, even one that has it. When that stopped is not known.
  const keepsEndings = isOlder(edit.version, '2.1.150') && (!isFileSure || file.text.includes('\r'));
  const mayBeUtf16 = isFileSure ? encoding !== 'utf8' : content.startsWith('\uFEFF');
  const isConverted = isOlder(edit.version, '2.1.0') && file !== undefined && endingsOf(file.text).isCrlf;
  const text = isConverted ? content.replaceAll('\n', '\r\n') : content;
  return { text, encoding, doubt: keepsEndings || mayBeUtf16 ? 'from-log-text' : undefined };
}

function applyEdit(before: FileText | undefined, edit: RecordedEdit): FileText | undefined {
  const file: FileText | undefined = edit.created ? { text: '', encoding: 'utf8' } : before;
  const after = edit.content === undefined ? file && replaceIn(file, edit) : overwrite(file, edit.content, edit);
  return after && edit.isInputOnly ? { ...after, doubt: after.doubt ?? 'from-log-text' } : after;
}

/** Undefined where the new text is not there just once, since it is then unclear which one the edit put there. */
function unreplace(text: string | undefined, { oldString, newString }: Replacement): string | undefined {
  const parts = newString === '' ? [] : text?.split(newString);
  return parts?.length === 2 ? parts.join(oldString) : undefined;
}

function holds(text: string, { oldString, newString }: Replacement): boolean {
  if (!text.includes(newString)) return false;
  const rest = newString.includes(oldString) ? text.split(newString) : [text];
  return !rest.some((part) => part.includes(oldString));
}

/** The call as the shared evidence takes it, with the habits of the version that made it. */
export function replayable(edit: RecordedEdit | undefined): Edit | undefined {
  if (!edit) return undefined;
  const { original, created, content, replacements } = edit;
  return {
    original,
    created,
    isWhole: created || content !== undefined,
    apply: (before) => applyEdit(before, edit),
    revert: (after) =>
      content === undefined ? replacements.reduceRight<string | undefined>(unreplace, after) : undefined,
    isIn: (text) =>
      content === undefined ? replacements.slice(-1).every((one) => holds(text, one)) : text === fold(content),
  };
}
