import type { InferredReason } from '../../../shared/reasons.ts';
import { isOlder } from './layout.ts';
import type { Hunk, RecordedEdit, Replacement } from './recorded-edit.ts';

/** A file as Claude Code's tools hold it: text, with its byte order mark. */
export interface FileText {
  text: string;
  encoding: 'utf8' | 'utf16le';
  /** Why these may not be the very bytes. */
  doubt?: InferredReason;
}

export function decode(bytes: Uint8Array): FileText {
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : 'utf8';
  const file: FileText = {
    text: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString(encoding),
    encoding,
  };
  return file.text.includes('\uFFFD') && !encode(file).equals(bytes) ? { ...file, doubt: 'from-log-text' } : file;
}

export const encode = ({ text, encoding }: FileText): Buffer => Buffer.from(text, encoding);

export const fold = (text: string): string => text.replaceAll('\r\n', '\n');

const toCrlf = (text: string): string => text.replace(/\r?\n/g, '\r\n');

function endingsOf(text: string): { isCrlf: boolean; isMixed: boolean } {
  const crlfCount = text.length - fold(text).length;
  const lfCount = crlfCount === 0 ? 0 : text.split('\n').length - 1 - crlfCount;
  return { isCrlf: crlfCount > lfCount, isMixed: lfCount > 0 };
}

/** Text from the log, with the line endings and the encoding of a nearby version of the file. */
export function fromLog(text: string, like: FileText | undefined): FileText {
  const restored = like && endingsOf(like.text).isCrlf ? toCrlf(text) : text;
  return { text: restored, encoding: like?.encoding ?? 'utf8', doubt: 'from-log-text' };
}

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

/** The file after one edit, or undefined where that cannot be worked out. */
export function applyEdit(
  before: FileText | undefined,
  edit: RecordedEdit,
  isDisturbed: boolean,
): FileText | undefined {
  let file = before;
  if (edit.created) file = { text: '', encoding: 'utf8' };
  else if (edit.original !== undefined) {
    if (!file || fold(file.text) !== fold(edit.original)) file = fromLog(edit.original, file);
  } else if (file && isDisturbed) file = { ...file, doubt: file.doubt ?? 'shell-ran-before' };
  const after = edit.content === undefined ? file && replaceIn(file, edit) : overwrite(file, edit.content, edit);
  return after && edit.isInputOnly ? { ...after, doubt: after.doubt ?? 'from-log-text' } : after;
}
