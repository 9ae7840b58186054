import { encode, type FileText, fold, isLossy, toCrlf } from '../evidence/file-text.ts';
import type { Edit } from '../evidence/turn-log.ts';

export type Replacement = [from: string, to: string];

/** Undefined unless `from` is there just once, which Cline's editor demands too. */
function replaced(text: string | undefined, [from, to]: Replacement): string | undefined {
  const parts = from === '' ? [] : text?.split(from);
  return parts?.length === 2 ? parts.join(to) : undefined;
}

/** Cline reads every file as UTF-8 and writes that back, so bytes of another encoding really are lost. */
function changing(change: (text: string, withEndings: (text: string) => string) => string | undefined): Edit {
  const apply = (before: FileText | undefined): FileText | undefined => {
    if (!before) return undefined;
    const held = encode(before).toString();
    const text = change(held, held.includes('\r\n') ? toCrlf : fold);
    const isOnlyLossy = before.doubt === 'from-log-text' && isLossy(held);
    return text === undefined ? undefined : { text, encoding: 'utf8', doubt: isOnlyLossy ? undefined : before.doubt };
  };
  return { created: false, isWhole: false, apply, revert: () => undefined, isIn: () => false };
}

export function creation(text: string, isWindows: boolean): Edit {
  const written = isWindows && !text.includes('\r') ? toCrlf(text) : text;
  return {
    ...changing(() => undefined),
    created: true,
    isWhole: true,
    apply: () => ({ text: written, encoding: 'utf8' }),
  };
}

export const replacement = (from: string, to: string): Edit => ({
  ...changing((text, withEndings) => replaced(text, [withEndings(from), withEndings(to)])),
  revert: (after) => replaced(after, [fold(to), fold(from)]),
});

/** `line` counts from 1. */
export const insertion = (line: number, added: string): Edit =>
  changing((text, withEndings) =>
    withEndings(
      fold(text)
        .split('\n')
        .toSpliced(line - 1, 0, fold(added))
        .join('\n'),
    ),
  );

/** Cline places hunks loosely. Only one whose lines are there exactly once is sure to have gone there. */
export const patching = (hunks: Replacement[]): Edit =>
  changing((text, withEndings) => {
    const patched = hunks.reduce<string | undefined>(replaced, `\n${fold(text)}\n`);
    return patched && withEndings(patched.slice(1, -1));
  });

export interface PatchedFile {
  does: string;
  path: string;
  movedTo?: string;
  /** The lines of each hunk, with a newline on both sides so that only whole lines match. */
  hunks: Replacement[];
}

export function filesInPatch(patch: string): PatchedFile[] {
  const files: PatchedFile[] = [];
  for (const line of fold(patch)
    .replace(/\n\*\*\* End Patch.*$/s, '')
    .split('\n')) {
    const [, does, path] = /^\*\*\* (Add|Update|Delete) File: (.+)/.exec(line) ?? [];
    const file = files.at(-1);
    if (does && path) files.push({ does, path: path.trim(), hunks: [] });
    else if (file && line.startsWith('*** Move to: ')) file.movedTo = line.slice(13).trim();
    else if (file && !line.startsWith('***')) {
      if (line.startsWith('@@') || file.hunks.length === 0) file.hunks.push(['\n', '\n']);
      const hunk = file.hunks.at(-1);
      if (!hunk || line.startsWith('@@')) continue;
      const text = `${line.replace(/^[ +-]/, '')}\n`;
      if (!line.startsWith('+')) hunk[0] += text;
      if (!line.startsWith('-')) hunk[1] += text;
    }
  }
  return files.map((file) => ({ ...file, hunks: file.hunks.filter(([from, to]) => from !== to) }));
}
