import type { TextEdit } from '../dsh/tool-calls.ts';
import { endingsOf, fold } from '../evidence/file-text.ts';
import type { Edit } from '../evidence/turn-log.ts';
import { fieldsOf, listOf, stringOf } from '../support/json-fields.ts';
import type { Result } from './calls.ts';

/** `edit` gives the whole file the line endings that most of this many characters have. */
const ENDINGS_SAMPLE = 4096;
const WHOLE_READ = /<content>\n(?:([\s\S]*)\n\n)?\(End of file - total (\d+) lines\)\n<\/content>$/;
const CUT_LINE = /\.\.\. \(line truncated to \d+ chars\)$/;

/** Makes a text of lines. DSH logs those without saying whether the last had a newline. */
export type JoinLines = (lines: string[]) => string;

/** DSH's tools drop it as they read, and do not put it back. */
const withoutBom = (text: string): string => text.replace(/^\uFEFF/, '');
export const comparable = (text: string): string => fold(withoutBom(text));
const linesOf = (text: string): string[] => (text === '' ? [] : text.replace(/\n$/, '').split('\n'));

/** The lines of the file, if `read` showed them all. */
export function linesRead({ failed, text }: Result): string[] | undefined {
  const [, shown, total] = (!failed && WHOLE_READ.exec(text)) || [];
  const lines = shown?.split('\n') ?? [];
  const isWhole =
    lines.length === Number(total) && lines.every((it, at) => it.startsWith(`${at + 1}: `) && !CUT_LINE.test(it));
  return isWhole ? lines.map((line) => line.slice(line.indexOf(' ') + 1)) : undefined;
}

/** The lines before a call, by the hunks on its result. Those have no line numbers, so each must fit in just one place. */
function linesBefore(after: string, { meta }: Result): string[] | undefined {
  const hunks = listOf(meta.diffs).map(fieldsOf);
  if (hunks.length === 0) return undefined;
  if (after === '') return stringOf(hunks[0]?.oldText)?.split('\n');
  let [done, rest] = ['', `\n${linesOf(after).join('\n')}\n`];
  for (const { oldText, newText } of hunks) {
    const sought = `\n${newText}\n`;
    const at = rest.indexOf(sought);
    if (at < 0 || rest.includes(sought, at + 1)) return undefined;
    done += rest.slice(0, at) + (oldText === null ? '' : `\n${oldText}`);
    rest = rest.slice(at + sought.length - 1);
  }
  return linesOf((done + rest).slice(1));
}

function writing(text: string, created: boolean, result: Result, join: JoinLines): Edit {
  const before = created ? undefined : linesBefore(fold(text), result);
  return {
    original: before && join(before),
    created,
    isWhole: true,
    apply: () => ({ text, encoding: 'utf8' }),
    revert: () => undefined,
    isIn: (other) => other === fold(text),
  };
}

function replacing({ from, to, all }: TextEdit & { type: 'replace' }, isVerbatim: boolean, result: Result): Edit {
  const spell = isVerbatim ? (text: string) => text : fold;
  function replaced(text: string): string | undefined {
    const parts = spell(withoutBom(text)).split(spell(from));
    return parts.length === 2 || (all && parts.length > 2) ? parts.join(spell(to)) : undefined;
  }
  return {
    created: false,
    isWhole: false,
    apply(before) {
      const text = before?.encoding === 'utf8' ? replaced(before.text) : undefined;
      if (!before || text === undefined) return undefined;
      const isCrlf = !isVerbatim && endingsOf(withoutBom(before.text).slice(0, ENDINGS_SAMPLE)).isCrlf;
      return { ...before, text: isCrlf ? fold(text).replaceAll('\n', '\r\n') : text };
    },
    revert(after) {
      const byHunks = linesBefore(after, result)?.join('\n');
      const parts = to === '' ? [] : after.split(fold(to));
      const byText = parts.length === 2 ? [parts.join(fold(from))] : [];
      const guesses = byHunks === undefined ? byText : [`${byHunks}\n`, byHunks];
      return guesses.find((guess) => replaced(guess) === after);
    },
    isIn: (text) => !text.includes(fold(from)),
  };
}

/** A call that succeeded. Undefined for one that cannot be replayed. */
export function editOf(
  tool: string,
  edit: TextEdit,
  created: boolean,
  result: Result,
  join: JoinLines,
): Edit | undefined {
  if (edit.type === 'write') return writing(edit.text, created, result, join);
  return edit.type === 'replace' ? replacing(edit, tool === 'str_replace_editor', result) : undefined;
}
