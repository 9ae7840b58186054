import { rulesOf } from '../../domain/recorded-path.ts';
import { type FileText, fold, toCrlf } from '../evidence/file-text.ts';
import type { Edit } from '../evidence/turn-log.ts';
import { rowAt } from '../support/followed-logs.ts';
import { fieldsOf, stringOf } from '../support/json-fields.ts';
import { type EditRows, partsOf } from './transcript.ts';

const BOM = '\uFEFF';
const CREATED = /^(?:Successfully created|Created new file)/;

const plain = (text: string): string => fold(text).replace(/^\uFEFF/, '');

/** The tools keep a file's encoding and byte order mark, and make every line end in CRLF if any did. */
function inMannerOf(before: FileText, text: string): FileText {
  const marked = before.text.startsWith(BOM) && !text.startsWith(BOM) ? BOM + text : text;
  return { ...before, text: before.text.includes('\r\n') ? toCrlf(marked) : marked };
}

/** One call of a file tool. Long texts are cut in its result, and a subagent's has none, so the arguments fill in. */
export function readEdit(path: string, { file, callId, call, result }: EditRows): Edit | undefined {
  const row = rowAt(file, result);
  const partOf = (parts: Record<string, unknown>[], kind: string) =>
    parts.map((part) => fieldsOf(part[kind])).find(({ id }) => id === callId);
  const answer = partOf(partsOf(row), 'functionResponse');
  if (!answer) return undefined;
  const args = fieldsOf(partOf(partsOf(rowAt(file, call)), 'functionCall')?.args);
  const display = fieldsOf(fieldsOf(row.toolCallResult).resultDisplay);
  const logged = (field: string) => (display[`${field}Truncated`] ? undefined : stringOf(display[field]));
  const created = CREATED.test(stringOf(fieldsOf(answer.response).output) ?? '');
  const [from, to] = [stringOf(args.old_string), stringOf(args.new_string)];
  const whole = logged('newContent') ?? stringOf(args.content) ?? (created ? to : undefined);
  // The tools adjust what they are given, and the user can change it when asked to approve.
  const isConfirmed = (text: string) => text === logged('newContent') || text.length === display.newContentLength;
  // A new script gets CRLF or a mark on Windows.
  const isConverted = created && rulesOf(path).sep === '\\' && /\.(?:bat|cmd|ps1)$/i.test(path);

  function replaced(text: string): string | undefined {
    if (!from || to === undefined || !text.includes(from)) return undefined;
    return args.replace_all ? text.replaceAll(from, () => to) : text.replace(from, () => to);
  }

  return {
    original: logged('originalContent'),
    created,
    isWhole: whole !== undefined,
    apply(found) {
      const before: FileText | undefined = created ? { text: '', encoding: 'utf8' } : found;
      const text = whole ?? (before && replaced(plain(before.text)));
      if (text === undefined) return undefined;
      const isSure = before !== undefined && !before.doubt && isConfirmed(text) && !isConverted;
      return {
        ...inMannerOf(before ?? { text: '', encoding: 'utf8' }, text),
        doubt: isSure ? undefined : 'from-log-text',
      };
    },
    revert(after) {
      const parts = to && from ? after.split(to) : [];
      return parts.length === 2 ? parts.join(from) : undefined;
    },
    // A backup is always taken before the edit.
    isIn: () => false,
  };
}
