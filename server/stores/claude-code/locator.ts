import { rulesOf } from '../../domain/recorded-path.ts';
import { mayWriteAnything, type Step } from './activity.ts';
import type { Backup, Checkpoint, TrackedPaths } from './checkpoints.ts';

export interface Locator {
  /** One for each of the turn's paths. */
  files: FileNote[];
  /** Left out, like the next four, for a turn that did nothing. */
  steps?: LocatedStep[];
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

/** A step without what the turn has already: `at` is the number of its path, or of its command. */
export type LocatedStep =
  | Exclude<Step, { type: 'shell' | 'edit' }>
  | (Omit<Step & { type: 'shell' }, 'command'> & { at: number })
  | (Omit<Step & { type: 'edit' }, 'path'> & { at: number });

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

export function locatedSteps(steps: Step[], paths: string[]): LocatedStep[] {
  const numbers = new Map(paths.map((path, at) => [path, at]));
  let commandCount = 0;
  return steps.map((step) => {
    if (step.type === 'shell') {
      const { command: _command, ...rest } = step;
      return { ...rest, at: commandCount++ };
    }
    if (step.type !== 'edit') return step;
    const { path, ...rest } = step;
    return { ...rest, at: numbers.get(path) ?? -1 };
  });
}

export function noteOf(
  path: string,
  { checkpoint, next }: Pick<TurnEvidence, 'checkpoint' | 'next'>,
  tracked: TrackedPaths,
): FileNote {
  const number = tracked.numberIn(checkpoint, path) ?? -1;
  const note: FileNote = { before: checkpoint?.backups[number], next: tracked.backupIn(next, path) };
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
