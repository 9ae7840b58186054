import type { RecordedSide } from '../store.ts';
import type { FileText } from './file-text.ts';
import type { Hunk } from './hunks.ts';

/** What an agent's log says of one turn. Paths are absolute, as recorded. Contents are read only when asked for. */
export interface TurnLog {
  workspace: string;
  startedAtMs: number;
  endedAtMs: number;
  /** When the next prompt came, and its copies were taken. */
  nextPromptAtMs?: number;
  /** In the order that they happened. */
  actions(): Action[];
  /** Files that the store has other reasons to look at, such as a copy that differs at the next prompt. */
  paths: string[];
  copiesOf(path: string): Copies;
}

/** The copies of one file that the agent took. A copy that was taken and lost is an unknown side. */
export interface Copies {
  atPrompt?: RecordedSide;
  /** Taken during the turn, when the agent was about to change the file. */
  atFirstChange?: RecordedSide;
  atNextPrompt?: RecordedSide;
  /** The agent saw the file change between this turn and the next. */
  changedAfterwards?: boolean;
}

export type Action = { fromMs: number; toMs: number } & (
  | { type: 'edit'; path: string; bySubagent?: boolean; load(): Edit | undefined }
  /** Gives a text only for a read of the whole file. */
  | { type: 'read'; path: string; load(): string | undefined }
  /** The agent saw that something other than its own edit had changed the file. */
  | { type: 'notice'; path: string }
  | Patch
  | Command
  /** A tool that may write, or a hook whose command is not known. `path` is the file that it was run for. */
  | { type: 'tool'; name?: string; path?: string }
  /** Part of the record is gone. */
  | { type: 'lost' }
);

/** `ended` is for a log that does not say how. A `running` command was left in the background. */
export type Outcome = 'done' | 'ended' | 'failed' | 'running';

export interface Command {
  type: 'command';
  command: string;
  folder: string;
  outcome(): Outcome;
  /** A hook that is run for this one file. */
  hookFor?: string;
  diff?: ShellDiff;
}

/** One file's part of a patch whose texts are the very bytes. `add` and `move` replace a file that is there, unseen. */
export type Patch = { type: 'patch'; path: string; bySubagent?: boolean } & (
  | { does: 'add' | 'delete'; load(): string | undefined }
  /** The hunks have at least one line of context wherever the file has one. */
  | { does: 'update'; load(): Hunk[] | undefined }
  | { does: 'move'; from: string }
  /** The patch stopped somewhere, and may have written this file. */
  | { does: 'fail' }
);

/** What the agent saw change while a command ran. Files that git ignores are never in it. */
export interface ShellDiff {
  paths: string[];
  /** No changed file was left out of `paths`. */
  isWhole: boolean;
  load(path: string): FileDiff | undefined;
}

export interface FileDiff {
  created: boolean;
  deleted: boolean;
  hunks: Hunk[];
}

/** One successful call of a file tool. */
export interface Edit {
  /** The text before the call, with CRLF folded. */
  original?: string;
  /** The tool found no file, or an empty one. */
  created: boolean;
  /** It gives the whole text, whatever was there. */
  isWhole: boolean;
  /** Undefined where the edit does not fit the file. */
  apply(before: FileText | undefined): FileText | undefined;
  /** The folded text that this edit turns into the given one, if there is just one. */
  revert(after: string): string | undefined;
  /** Whether a folded text has this edit in it already. */
  isIn(text: string): boolean;
}

/** The rest of a session, for what one turn leaves open. It is asked only then. */
export interface Surroundings {
  /** The turns before and after this one, nearest first. */
  around(turn: TurnLog): { earlier: TurnLog[]; later: TurnLog[] };
  /** Whether another session's file tool wrote the file between these times. */
  isEditedElsewhere(path: string, fromMs: number, toMs: number): boolean;
}
