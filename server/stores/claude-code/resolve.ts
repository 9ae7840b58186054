import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { InferredReason } from '../../../shared/reasons.ts';
import { mapPath, rulesOf } from '../../domain/recorded-path.ts';
import type { RecordedChange, RecordedSide, SessionEntry, Store } from '../store.ts';
import { isPlainName } from '../support/disk.ts';
import { sideOnDisk, workspaceSide } from '../support/sides.ts';
import type { Backup } from './checkpoints.ts';
import { backupFolder, isOlder, type Place } from './layout.ts';
import type { FileNote } from './locator.ts';
import { type RecordedEdit, readEdit, readShellDiff } from './recorded-edit.ts';
import { applyEdit, decode, encode, type FileText, fold, fromLog } from './replay.ts';
import type { Turn } from './turns.ts';

/** File times and row times come from different clocks, and some file systems keep only even seconds. */
const CLOCK_SLACK_MS = 2000;

/** One file of one turn. */
interface Subject {
  store: Store;
  entry: SessionEntry<Place>;
  turn: Turn;
  path: string;
  note: FileNote;
}

type Present = RecordedSide & { state: 'present' };

function doubted(side: RecordedSide, reason: InferredReason | undefined): RecordedSide {
  return side.state === 'unknown' || side.inferred || !reason ? side : { ...side, inferred: reason };
}

const sideOf = (file: FileText, mode?: number): Present => ({
  state: 'present',
  bytes: encode(file),
  mode,
  inferred: file.doubt,
});

const modeOf = (side: RecordedSide | undefined) => (side?.state === 'present' ? side.mode : undefined);

function textOf(side: RecordedSide | undefined): FileText | undefined {
  if (side?.state !== 'present') return undefined;
  const file = decode(side.bytes);
  return { ...file, doubt: side.inferred ?? file.doubt };
}

function isSame(a: RecordedSide, b: RecordedSide | undefined): boolean {
  if (a.state === 'present' && b?.state === 'present') return Buffer.compare(a.bytes, b.bytes) === 0;
  return a.state === 'absent' && b?.state === 'absent';
}

function readBackup({ store, entry, turn, path }: Subject, backup: Backup | undefined): RecordedSide | undefined {
  if (backup === undefined) return undefined;
  if (backup === null) return { state: 'absent' };
  if (!isPlainName(backup)) return { state: 'unknown', reason: 'damaged' };
  const { side } = sideOnDisk(join(backupFolder(store.root, entry.nativeId), backup));
  if (side.state === 'absent') return { state: 'unknown', reason: turn.locator.isPruned ? 'pruned' : 'backup-missing' };
  if (side.state !== 'present') return side;
  // Old versions passed backups through UTF-8, which leaves replacement characters where it did harm.
  const isSuspect = isOlder(turn.locator.version, '2.1.150') && Buffer.from(side.bytes).includes('\uFFFD');
  const mode = rulesOf(path) === posix ? side.mode : undefined;
  return doubted({ ...side, mode }, isSuspect ? 'backup-may-be-damaged' : undefined);
}

/** What the first edit found, where that is not the backup's text. */
function beforeFromLog(edit: RecordedEdit | undefined, like: RecordedSide | undefined): RecordedSide | undefined {
  // Writing over an empty file is also recorded as creating it.
  if (edit?.created) return { state: 'absent', inferred: 'may-have-existed' };
  return edit?.original === undefined ? undefined : sideOf(fromLog(edit.original, textOf(like)), modeOf(like));
}

/** The file as the first edit found it, or as it was at the prompt. */
function startOf(subject: Subject, edit: RecordedEdit | undefined, next: RecordedSide | undefined): RecordedSide {
  const { note, turn } = subject;
  const backup = readBackup(subject, note.before);
  if (!backup || backup.state === 'unknown') {
    const fallback = backup ?? { state: 'unknown', reason: note.edits ? 'not-recorded' : 'shell-only' };
    return beforeFromLog(edit, next) ?? fallback;
  }
  if (backup.state === 'absent' || !note.edits) return backup;
  const original = edit?.created ? '' : edit?.original;
  const agrees = original === undefined ? undefined : fold(original) === fold(decode(backup.bytes).text);
  // 2.0.77 takes the first copy of a file just after its first edit.
  if (note.first && isOlder(turn.locator.version, '2.1.0') && (!agrees || edit?.created)) {
    return beforeFromLog(edit, backup) ?? doubted(backup, 'backup-may-be-damaged');
  }
  // The snapshot is taken while the turn already runs.
  return agrees === false && !note.edits[0]?.disturbed ? doubted(backup, 'may-include-earlier-edits') : backup;
}

/** The start with the turn's edits applied, or undefined where that cannot be worked out. */
function replay(note: FileNote, start: RecordedSide, edits: (RecordedEdit | undefined)[]): RecordedSide | undefined {
  if (edits.length === 0) return start.state === 'unknown' ? undefined : start;
  let file = textOf(start);
  for (const [index, edit] of edits.entries()) {
    const wasJustCopied = index === 0 && note.first !== undefined && note.before !== undefined;
    file = edit && applyEdit(file, edit, !wasJustCopied && note.edits?.[index]?.disturbed === true);
  }
  return file && sideOf(file, modeOf(start));
}

function afterFromWorkspace({ store, turn, path }: Subject, replayed: RecordedSide | undefined): RecordedSide {
  const { side, stat } = workspaceSide(store, path);
  if (side.state === 'absent') {
    // A command may have removed the file's folder too, but hardly the folder above that.
    const rules = rulesOf(path);
    const isThere = existsSync(mapPath(store.pathMap, rules.dirname(rules.dirname(path))));
    const wasRemovedHere = turn.commands.some((command) => /\b(?:rm|mv|unlink|del|Remove-Item)\b/.test(command));
    if (!isThere) return { state: 'unknown', reason: 'workspace-gone' };
    if (!wasRemovedHere && !isSame(side, replayed)) return { state: 'unknown', reason: 'changed-since' };
  }
  if (stat && stat.mtimeMs > turn.endedAtMs + CLOCK_SLACK_MS) {
    return replayed && isSame(side, replayed)
      ? doubted(replayed, 'shell-ran-after')
      : { state: 'unknown', reason: 'changed-since' };
  }
  return doubted(side, 'from-workspace');
}

/** The next checkpoint also holds whatever happened between the turns, so it counts only as far as the rest bears it out. */
function afterOf(subject: Subject, replayed: RecordedSide | undefined, next: RecordedSide | undefined): RecordedSide {
  const { note, turn } = subject;
  const isKnown = next !== undefined && next.state !== 'unknown';
  const mayBeShell = note.followedBy === 'evidence' || (note.followedBy === 'opaque' && !note.lateNotice);
  if (isKnown && isSame(next, replayed)) {
    const mode = modeOf(replayed) ?? modeOf(next);
    if (next.state !== 'present' || mode === next.mode) return next;
    return mayBeShell ? doubted(next, 'may-include-later-edits') : { ...next, mode };
  }
  if (isKnown && next.state === 'present' && replayed?.state === 'present' && note.edits) {
    const differsInEndings = fold(decode(next.bytes).text) === fold(decode(replayed.bytes).text);
    if (differsInEndings) return doubted(next, replayed.inferred ? undefined : 'may-include-later-edits');
  }
  if (isKnown && (mayBeShell || !replayed)) return doubted(next, 'may-include-later-edits');
  if (replayed && note.edits && note.followedBy !== 'evidence') {
    return doubted(replayed, note.followedBy ? 'shell-ran-after' : undefined);
  }
  if (turn.locator.isLast) return afterFromWorkspace(subject, replayed);
  if (next) return next;
  if (replayed && note.edits) return doubted(replayed, 'shell-ran-after');
  return { state: 'unknown', reason: note.followedBy ? 'shell-only' : 'not-recorded' };
}

/** A shell diff holds the whole text of a file that the command created or deleted. */
function withShellDiffs({ path, note }: Subject, transcript: string, change: RecordedChange): RecordedChange {
  const [first, last] = (note.shellDiffs ?? []).map((rows) => readShellDiff(transcript, rows, path));
  const absent: RecordedSide = { state: 'absent', inferred: 'from-log-text' };
  const present = (text: string | undefined) => (text === undefined ? undefined : sideOf(fromLog(text, undefined)));
  const before = first?.created ? absent : present(first?.text);
  const after = last?.deleted ? absent : present(last?.text);
  return {
    ...change,
    before: change.before.state === 'unknown' ? (before ?? change.before) : change.before,
    after: change.after.state === 'unknown' ? (after ?? change.after) : change.after,
  };
}

/** Reads only the rows and the backups that the note names. */
export function resolveChange(subject: Subject): RecordedChange {
  const { store, entry, path, note } = subject;
  const transcript = join(store.root, entry.place.transcript ?? '');
  const edits = (note.edits ?? []).map((rows) => readEdit(transcript, rows));
  const next = readBackup(subject, note.next);
  const start = startOf(subject, edits[0], next);
  const after = afterOf(subject, replay(note, start, edits), next);
  const before = doubted(start, note.first === 'late' ? 'shell-ran-before' : undefined);
  if (!note.edits) return withShellDiffs(subject, transcript, { path, before, after, changedBy: 'shell' });
  // Claude Code's own rewind covers a subagent's edit only in a file that it was already tracking.
  const isMissedByRewind = note.before === undefined && note.edits.some(({ log }) => log);
  return { path, before, after, changedBy: isMissedByRewind ? 'subagent' : undefined };
}
