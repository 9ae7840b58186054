import type { LocalText, Problem } from '../../../shared/model.ts';
import { readRange } from '../support/byte-range.ts';
import { type Fields, fieldsOf, isFields, parseJson } from '../support/json-fields.ts';
import { isOlder } from './layout.ts';
import { isIgnoredType } from './transcript/skim.ts';

// Claude Code's files have no format number, and most releases only add rows. So a version alone is never the sign.

const NEWEST_TRIED = '2.1.358';
const STUB_BYTES = 1 << 20;
/** Rows with nested data that a transcript with no conversation is known to have. */
const STUB_ROWS = /^(?:file-history-.*|attachment|system|progress|queue-operation|worktree-state)$/;

export const NEWER_FORMAT: LocalText = {
  en: 'Claude Code wrote this session in a newer format than Rewindow knows, so nothing of it is cleaned. Update Rewindow.',
  zh: 'Claude Code 用 Rewindow 尚不认识的新格式写入了此会话，因此不会清理它的任何数据。请更新 Rewindow。',
};

export const newerBecause = (sign: string): string =>
  `This is a newer Claude Code format than Rewindow knows: ${sign}. Turns or files may be missing, and the session is never cleaned.`;

export const newerProblem = (file: string, sign: string): Problem => ({
  code: 'unknown-format',
  file,
  detail: newerBecause(sign),
});

export const isNewerFormat = (problems: Problem[]): boolean => problems.some(({ code }) => code === 'unknown-format');

/** The sign in a row that is about file history, or is a message, and cannot be read as one. */
export function signIn({ type, uuid, message }: Fields): string | undefined {
  const isMessage = type === 'user' || type === 'assistant';
  const { role } = fieldsOf(message);
  const isForeign = isMessage
    ? typeof uuid !== 'string' || !isFields(message)
    : role === 'user' || role === 'assistant' || String(type).startsWith('file-history-');
  return isForeign ? `rows of type ${type} are not understood` : undefined;
}

/** A transcript with no message counts as deleted, unless it holds what may be a conversation of another shape. */
export function problemsOfStub(file: string): Problem[] {
  for (const line of readRange(file, [0, STUB_BYTES]).toString().split('\n')) {
    const row = fieldsOf(parseJson(line));
    const type = String(row.type);
    const isNested = Object.values(row).some((value) => typeof value === 'object' && value !== null);
    if (isNested && !STUB_ROWS.test(type) && !isIgnoredType(type))
      return [newerProblem(file, 'it has rows, and none is a message of a known shape')];
  }
  return [];
}

/** Whole rows of checkpoints that make no sense are damage from a version that we know, and a change from a later one. */
export function asWrittenBy(version: string | undefined, problem: Problem): Problem {
  if (problem.code !== 'bad-record' || version === undefined || !isOlder(NEWEST_TRIED, version)) return problem;
  return { ...problem, ...newerProblem(problem.file, `the checkpoints of ${version} have another shape`) };
}
