import { parsePatch } from 'diff';
import type { RecordedSide } from '../store.ts';
import { type Texts, textsOfGitPatch } from './git-patch.ts';
import type { StoredDiff } from './records.ts';
import type { FileCall } from './tool-calls.ts';

/** Left out where the conversation does not say. */
export interface LoggedSides {
  before?: RecordedSide;
  after?: RecordedSide;
}

/** Stored text has lost any BOM and any byte that is not UTF-8, and a formatter may have run after a tool. */
function sideOfText(
  text: string | null | undefined,
  inferred: 'from-log-text' | 'from-workspace' = 'from-log-text',
): RecordedSide | undefined {
  if (text === undefined) return undefined;
  return text === null ? { state: 'absent', inferred } : { state: 'present', bytes: Buffer.from(text), inferred };
}

/** A patch with unlimited context spells out both files in its one hunk. */
export function textsOfPatch(patch: string): { before: string; after: string } | undefined {
  let hunks: ReturnType<typeof parsePatch>[number]['hunks'];
  try {
    hunks = parsePatch(patch).flatMap((file) => file.hunks);
  } catch {
    return undefined;
  }
  const [hunk] = hunks;
  if (!hunk || hunks.length > 1 || hunk.oldStart > 1 || hunk.newStart > 1) return undefined;
  const textWithout = (otherSign: string) =>
    hunk.lines
      .map((line, index) => {
        if (line[0] === otherSign || line[0] === '\\') return '';
        return hunk.lines[index + 1]?.[0] === '\\' ? line.slice(1) : `${line.slice(1)}\n`;
      })
      .join('');
  return { before: textWithout('+'), after: textWithout('-') };
}

function textsOf({ patch, before, after }: StoredDiff, isWhole: boolean, known: () => string[]): Texts | undefined {
  // A binary file is stored as no text at all, which must not pass for an empty file.
  if (!patch) return before || after ? { before, after } : undefined;
  if (patch.startsWith('diff --git')) return textsOfGitPatch(patch, known(), textsOfPatch);
  return isWhole ? textsOfPatch(patch) : undefined;
}

/** `isWhole` where the agent stores unlimited context. `known` gives texts that the file has had, for where it does not. */
export function sidesOfStoredDiff(diff: StoredDiff, isWhole = true, known = (): string[] => []): LoggedSides {
  const { status } = diff;
  const texts = textsOf(diff, isWhole, known);
  // Without a status, an empty side may as well be a file that was not there.
  const textOf = (text: string | undefined) => (status || text ? text : undefined);
  return {
    before: sideOfText(status === 'added' ? null : textOf(texts?.before)),
    after: sideOfText(status === 'deleted' ? null : textOf(texts?.after)),
  };
}

/** Undefined unless the place is beyond doubt. The edit tool writes its strings in the file's own line endings. */
function replaced(text: string, from: string, to: string, everywhere: boolean): string | undefined {
  const spelled = (part: string) => (text.includes('\r\n') ? part.replace(/\r?\n/g, '\r\n') : part);
  const pieces = from === '' ? [] : text.split(spelled(from));
  return pieces.length === 2 || (everywhere && pieces.length > 2) ? pieces.join(spelled(to)) : undefined;
}

/**
 * One file's sides from the turn's file tools alone. An edit records only its two strings, so it needs a whole text
 * to start from: `leftBehind` gives the file as the turn left it, where the workspace still has that.
 */
export function sidesOfCalls(calls: FileCall[], leftBehind: () => string | undefined): LoggedSides {
  const [first] = calls;
  if (!first) return {};
  let logged: string | null | undefined;
  for (const { after, edit } of calls) {
    if (after !== undefined) logged = after;
    else
      logged = edit && typeof logged === 'string' ? replaced(logged, edit.from, edit.to, edit.everywhere) : undefined;
  }
  const current = logged === undefined ? leftBehind() : undefined;
  const after = sideOfText(logged) ?? sideOfText(current, 'from-workspace');
  if (first.existed === false) return { before: { state: 'absent' }, after };
  const undone = calls.reduceRight(
    (text, { edit }) => (edit && text !== undefined ? replaced(text, edit.to, edit.from, false) : undefined),
    current,
  );
  return { before: sideOfText(first.before) ?? sideOfText(undone, 'from-workspace'), after };
}
