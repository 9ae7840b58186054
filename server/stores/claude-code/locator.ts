import { rulesOf } from '../../domain/recorded-path.ts';
import type { CallRows, Step } from './activity.ts';
import type { Backup, Checkpoint, TrackedPaths } from './checkpoints.ts';

export interface Locator {
  /** One for each of the turn's paths. */
  files: FileNote[];
  version?: string;
  /** Nothing has happened since, so the workspace may still hold what the turn left. */
  isLast?: true;
  /** Backups named below that are gone. */
  lost?: string[];
  /** Claude Code's limit on checkpoints explains the loss. */
  isPruned?: true;
}

export interface FileNote {
  before?: Backup;
  /** At the next prompt. */
  next?: Backup;
  /** `before` was copied during the turn: `late` if something opaque had run by then. */
  first?: 'clean' | 'late';
  edits?: EditNote[];
  /** What followed the last edit: something `opaque`, or `evidence` that it touched this very file. */
  followedBy?: 'opaque' | 'evidence';
  /** Claude Code noticed a change between this turn and the next. */
  lateNotice?: true;
  /** The first and the last shell result that hold a diff of the file. */
  shellDiffs?: CallRows[];
}

export interface EditNote extends CallRows {
  /** Something else may have written the file since the edit before. */
  disturbed?: true;
}

export interface TurnEvidence {
  /** With real paths. */
  steps: Step[];
  checkpoint: Checkpoint | undefined;
  next: Checkpoint | undefined;
  isLast: boolean;
  lateNotices: Set<string>;
}

export function backupsOf({ files }: Locator): string[] {
  return files.flatMap(({ before, next }) => [before, next]).filter((name) => typeof name === 'string');
}

const NAME_CHARACTER = /[\w.-]/;

function isNamedIn(command: string, name: string): boolean {
  for (let at = name ? command.indexOf(name) : -1; at >= 0; at = command.indexOf(name, at + 1)) {
    if (!NAME_CHARACTER.test(command.charAt(at - 1) + command.charAt(at + name.length))) return true;
  }
  return false;
}

/** Follows one file through the steps of a turn. */
function follow(path: string, steps: Step[], isFirstCopy: boolean): FileNote {
  const name = rulesOf(path).basename(path);
  const note: FileNote = {};
  let since: FileNote['followedBy'];
  for (const step of steps) {
    if (step.type === 'opaque') {
      const hasDiff = step.paths?.includes(path) ?? false;
      if (hasDiff && step.rows) note.shellDiffs = [note.shellDiffs?.[0] ?? step.rows, step.rows];
      const isNamed = hasDiff || (step.command !== undefined && isNamedIn(step.command, name));
      if (isNamed && isFirstCopy) note.first ??= since ? 'late' : 'clean';
      since = isNamed ? 'evidence' : (since ?? 'opaque');
    } else if (step.path !== path) continue;
    else if (step.type === 'notice') {
      // The main agent is told of a subagent's edit in the same way.
      if (since || !note.edits?.at(-1)?.log) since = 'evidence';
    } else {
      if (isFirstCopy && !note.edits) note.first = since ? 'late' : 'clean';
      note.edits ??= [];
      note.edits.push(since ? { ...step.rows, disturbed: true } : step.rows);
      since = undefined;
    }
  }
  if (isFirstCopy) note.first ??= 'late';
  if (since) note.followedBy = since;
  return note;
}

/** The files that the turn changed or may have, each with what it takes to work out its bytes. */
export function fileNotesOf(turn: TurnEvidence, tracked: TrackedPaths): Map<string, FileNote> {
  const { steps, checkpoint, next } = turn;
  const touched = new Set<string>();
  let hasOpaque = false;
  for (const step of steps) {
    if (step.type === 'opaque') {
      hasOpaque = true;
      for (const path of step.paths ?? []) touched.add(path);
    } else if (step.type === 'edit' || hasOpaque) touched.add(step.path);
  }
  const candidates = new Set(touched);
  if (checkpoint && hasOpaque) {
    for (const [number, backup] of checkpoint.backups.entries()) {
      if (backup !== undefined && backup !== next?.backups[number]) candidates.add(tracked.paths[number] ?? '');
    }
  }

  const notes = new Map<string, FileNote>();
  for (const path of candidates) {
    const number = tracked.numberIn(checkpoint, path) ?? -1;
    const note = follow(path, steps, checkpoint?.firstCopies.includes(number) ?? false);
    const before = checkpoint?.backups[number];
    if (before !== undefined) {
      // A subagent's edit starts no tracking, so a first copy taken after it already holds that edit.
      if (!(note.first && note.edits?.[0]?.log)) note.before = before;
      note.next = tracked.backupIn(next, path);
    }
    if (turn.lateNotices.has(path)) note.lateNotice = true;
    if (!note.edits) {
      const isSame = before !== undefined && before === note.next;
      const isLikely = note.followedBy === 'evidence' || (note.next !== undefined && !note.lateNotice);
      const isKnowable = touched.has(path) || note.next !== undefined || turn.isLast;
      if (isSame || !isLikely || !isKnowable) continue;
    }
    notes.set(path, note);
  }
  return notes;
}
