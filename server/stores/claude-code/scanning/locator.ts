import { rulesOf } from '../../../domain/recorded-path.ts';
import type { Backup, Checkpoint, TrackedPaths } from '../transcript/checkpoints.ts';
import { mayWriteAnything, type Step } from './activity.ts';
import type { PackedStep } from './packed-steps.ts';

export interface Locator {
  /** One for each of the turn's paths. */
  files: FileNote[];
  /** Left out, like the next four, for a turn that did nothing. */
  steps?: PackedStep[];
  /** The folder that the session was in. */
  folder?: string;
  version?: string;
  nextPromptAtMs?: number;
  nextCheckpointId?: string;
  /** Backups named below that are gone. */
  lost?: string[];
  /** Claude Code's limit on checkpoints explains the loss. */
  isPruned?: true;
}

export interface FileNote {
  before?: Backup;
  /** At the next prompt. */
  next?: Backup;
  /** `before` was copied during the turn, and not at its prompt. */
  isFirst?: true;
  /** Claude Code noticed a change between this turn and the next. */
  lateNotice?: true;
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

export function noteOf(
  path: string,
  { checkpoint, next }: Pick<TurnEvidence, 'checkpoint' | 'next'>,
  tracked: TrackedPaths,
): FileNote {
  const number = tracked.numberIn(checkpoint, path) ?? -1;
  const before = checkpoint?.backups[number];
  // A file that was not tracked yet enters the next checkpoint only in the course of that turn.
  if (before === undefined) return {};
  const note: FileNote = { before, next: tracked.backupIn(next, path) };
  if (checkpoint?.firstCopies.includes(number)) note.isFirst = true;
  return note;
}

/** The files that the turn changed or may have, as far as that shows without reading its commands closely. */
export function fileNotesOf(turn: TurnEvidence, tracked: TrackedPaths): Map<string, FileNote> {
  const { steps, checkpoint, next, lateNotices } = turn;
  const edited = new Set<string>();
  const touched = new Set<string>();
  let isOpaque = false;
  for (const step of steps) {
    isOpaque ||= mayWriteAnything(step);
    if (step.type === 'edit') edited.add(step.path);
    if (step.type === 'shell') for (const path of step.paths ?? []) touched.add(path);
    else if ('path' in step && step.path && step.type !== 'read' && (isOpaque || step.type === 'edit'))
      touched.add(step.path);
  }
  const candidates = new Set(touched);
  for (const [number, backup] of isOpaque ? (checkpoint?.backups.entries() ?? []) : []) {
    if (backup !== undefined && backup !== next?.backups[number]) candidates.add(tracked.paths[number] ?? '');
  }

  const isMentioned = (path: string) =>
    steps.some((step) => step.type === 'shell' && step.command.includes(rulesOf(path).basename(path)));
  const notes = new Map<string, FileNote>();
  for (const path of candidates) {
    const note = noteOf(path, turn, tracked);
    if (lateNotices.has(path)) note.lateNotice = true;
    if (!edited.has(path) && note.before !== undefined && note.before === note.next) continue;
    const differs = note.next !== undefined && !note.lateNotice;
    const isKnowable = note.next !== undefined || turn.isLast;
    if (touched.has(path) || differs || (isKnowable && isMentioned(path))) notes.set(path, note);
  }
  return notes;
}
