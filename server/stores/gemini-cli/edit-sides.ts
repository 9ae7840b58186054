import type { RecordedSide } from '../store.ts';
import { hasCrlf, withCrlf } from '../support/line-endings.ts';
import { inferredSide } from '../support/tree-sides.ts';
import type { LoggedEdit } from './rows.ts';

export interface EditEvidence {
  /** These two count only where they match the log: an edit that was approved in advance has no snapshot of its own. */
  inSnapshot: RecordedSide;
  afterLastEdit: RecordedSide;
  /** The snapshot is older than the turn. */
  isStale: boolean;
  /** Only its line endings are used. */
  inWorkspace(): RecordedSide;
  isWindows: boolean;
  /** Older releases did not always keep a file's line endings. */
  isOlderChat: boolean;
}

const REPLACEMENT_CHARACTER = '\uFFFD';

export const isLossy = ({ original }: LoggedEdit): boolean => original?.includes(REPLACEMENT_CHARACTER) ?? false;

/** What the log loses can change without the text changing, so an old snapshot that matches may still be wrong. */
function snapshotSide(edit: LoggedEdit, { inSnapshot, isStale, inWorkspace }: EditEvidence): RecordedSide {
  if (!isStale || inSnapshot.state !== 'present') return inSnapshot;
  const now = inWorkspace();
  const endingsDiffer = now.state === 'present' && hasCrlf(now.bytes) !== hasCrlf(inSnapshot.bytes);
  return inferredSide(inSnapshot, isLossy(edit) || endingsDiffer ? 'may-include-earlier-edits' : undefined);
}

function originalSide(edit: LoggedEdit, evidence: EditEvidence): RecordedSide {
  const { original, isFolded, mayBeNew } = edit;
  if (original === null) return { state: 'absent' };
  const logged = Buffer.from(original);
  const mayHaveBeenCrlf = isFolded && original.includes('\n');
  for (const side of [snapshotSide(edit, evidence), evidence.afterLastEdit]) {
    if (side.state !== 'present' || side.link || (side.inferred && !mayHaveBeenCrlf && !isLossy(edit))) continue;
    const text = Buffer.from(side.bytes).toString();
    if ((isFolded ? text.replaceAll('\r\n', '\n') : text) === original) return side;
  }
  if (mayBeNew) return { state: 'absent', inferred: 'may-have-existed' };
  if (!mayHaveBeenCrlf) return { state: 'present', bytes: logged, ...(isLossy(edit) && { inferred: 'from-log-text' }) };
  const now = evidence.inWorkspace();
  const isCrlf = now.state === 'present' && hasCrlf(now.bytes);
  return { state: 'present', bytes: isCrlf ? withCrlf(logged) : logged, inferred: 'from-log-text' };
}

/** Both tools write CRLF throughout if the file had any, and a new file gets the system's line endings. */
export function sidesOfEdit(edit: LoggedEdit, evidence: EditEvidence): { before: RecordedSide; after: RecordedSide } {
  const before = originalSide(edit, evidence);
  const logged = Buffer.from(edit.written);
  const isFresh = edit.original === null || (edit.original === '' && !edit.isFolded);
  const isCrlf = isFresh ? evidence.isWindows : before.state === 'present' && hasCrlf(before.bytes);
  const bytes = isCrlf ? withCrlf(logged) : logged;
  const restsOnGuess = edit.isFolded && before.state === 'present' && before.inferred !== undefined;
  const isUnsure = edit.written.includes('\n') && (restsOnGuess || (isCrlf && evidence.isOlderChat));
  return {
    before,
    after: inferredSide({ state: 'present', bytes }, isUnsure || edit.isRequested ? 'from-log-text' : undefined),
  };
}
