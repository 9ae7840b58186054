import type { PathMapping } from '../../shared/api/roots.ts';
import type { ChangedBy, CheckpointStatus, Gap, LocalText, Mark, Problem, SessionState } from '../../shared/model.ts';
import type { DeletedReason, InferredReason, UnknownReason } from '../../shared/reasons.ts';

export interface RestoreRules {
  /** Turns are kept and redone in their order, and none behind a later one that stands. */
  inOrder?: boolean;
  /** A file that cannot be restored, or is not just as the turn left it, stops the whole turn. */
  wholeTurns?: boolean;
  /** Another session's later or unfinished turn on a file stops the restore, whatever the bytes are. */
  yieldsToOtherSessions?: boolean;
}

export interface MidTurn {
  /** `marker` is the agent's own word. `log` is a conversation that was written lately and ends in mid-turn. */
  by: 'marker' | 'log';
  file: string;
  pid?: number;
}

export interface Machine {
  home: string;
  /** Empty when the home was named on the command line or in Settings. */
  variables: Record<string, string | undefined>;
  platform: NodeJS.Platform;
}

export interface Store {
  source: string;
  /** The agent's whole folder. */
  root: string;
  /** The spelling that its ids are made from, where it was first reached by another. */
  knownAs?: string;
  /** The roots of the other stores of this source, which may share data with this one through links. */
  otherRoots?: string[];
  /** Where Rewindow's hooks record. */
  protectedDir?: string;
  pathMap: PathMapping[];
  /** Values for `info.options`. */
  options: Record<string, string>;
}

// Listing

export interface Listing<Place = unknown> {
  /** False when this source has no data under the root. */
  found: boolean;
  /** False when something could not be listed. No session is then called deleted, and none is forgotten. */
  complete: boolean;
  sessions: SessionEntry<Place>[];
  problems: Problem[];
  /** Folders whose direct children change when a turn is recorded, the most likely first. They need not exist yet. */
  watch: string[];
}

export interface SessionEntry<Place = unknown> {
  nativeId: string;
  /** Changes whenever `scan` might give another result. */
  fingerprint: string;
  state: SessionState;
  deletedBecause?: DeletedReason;
  running: boolean;
  /** The agent's own undo would do harm without this session's data, so none of it may go while the session lives. */
  indispensable?: boolean;
  /** Rewindow has a copy of the conversation: besides the agent's, or the only one. No adapter sets this. */
  kept?: 'too' | 'only';
  /** The last write to any of its files. */
  modifiedAtMs: number;
  expiry: ExpiryRule;
  /** Where its files are. Keep it small: it is stored with the session. */
  place: Place;
}

/** When the agent will drop checkpoints by itself. Each limit is left out where it does not apply. */
export interface ExpiryRule {
  /** The whole session goes at this time. */
  atMs?: number;
  /** A turn goes when it is this old. */
  turnAgeMs?: number;
  /** Only this many of the newest turns are kept. */
  keepsLast?: number;
  /** `keepsLast` counts only the turns that name a file. */
  countsOnlyChanges?: boolean;
}

// Scanning

export interface Scan<Cursor = unknown, Locator = unknown> {
  /** Null when the files turn out not to be a session. */
  session: ScannedSession | null;
  /** In session order. */
  turns: ScannedTurn<Locator>[];
  problems: Problem[];
  cursor: Cursor;
}

export interface ScannedSession {
  /** Empty when nothing names it. */
  title: string;
  workspace: string | null;
  /** When this session itself began. For a fork that is later than the turns it inherited. */
  createdAtMs: number;
  updatedAtMs: number;
  /** Native ids, where the store says so. */
  forkedFrom?: string;
  subagentOf?: string;
  /** Set where only reading shows that the session is deleted. */
  deletedBecause?: DeletedReason;
}

export interface ScannedTurn<Locator = unknown> {
  nativeId: string;
  /** The native id of the turn that the conversation went on from. */
  parentId: string | null;
  prompt: string;
  startedAtMs: number;
  endedAtMs: number;
  /** Absolute. The files that the log says it changed. Resolving may find some unchanged, and may add others. */
  paths: string[];
  /** Shell commands that ran, in order. */
  commands: string[];
  /** Names of calls to tools outside the agent (MCP). */
  outsideTools?: string[];
  marks?: Mark[];
  /** Shown on the checkpoint: something that it holds and that no restore puts back. */
  note?: LocalText;
  /** The conversation was rewound past it. */
  abandoned?: boolean;
  /** Copied from the session that this one was forked from, where the store says so. */
  inherited?: boolean;
  /** Where it does not: a key that copies of one turn share. The session created first owns the turn. */
  lineage?: string;
  /** Pieced together from leftovers, without its own id. A pinned turn with the same prompt takes its place. */
  standIn?: boolean;
  /** Left out for `active`. */
  status?: CheckpointStatus;
  undoneFrom?: 'active' | 'kept';
  /** Shared by the turns that one revert undid. */
  revertBatch?: string;
  /** The agent's own pin flag. */
  pinned?: boolean;
  /** The store has marked its content as removed. */
  cleaned?: boolean;
  /** Cleaned, but only in part: a cleanup would still take something. */
  remnant?: boolean;
  /** The conversation shows that it wrote files, and the store has no record of it. */
  unrecorded?: boolean;
  /** One of the user's own hooks ran as it ended. */
  endsWithHook?: boolean;
  /** One of its commands went on after it, which the agent does not tell its hooks. */
  leavesRunning?: boolean;
  /** No adapter sets this. */
  span?: Span;
  /**
   * All that `SessionReader` needs besides the store's contents. A turn is resolved again only when the scan
   * gives it differently, so the locator must change when the answer would.
   */
  locator: Locator;
}

/** The snapshots of a protected workspace around one turn. */
export interface Span {
  workspaceId: string;
  /** File names, from the one before it to the one after it. Only the first while there is none after it. */
  snapshots: string[];
  /** Taken by the turn's own hook, or just before a queued prompt. Otherwise it is only the nearest. */
  isCleanStart: boolean;
  isCleanEnd: boolean;
  /** For a turn that left a task running: the last snapshot before the next turn. */
  outlivedUntil?: string;
  /** Another hook ran beside ours at its end: when that ended, and the snapshots up to the first after that. */
  lateHook?: { endedAtMs: number; snapshots: string[] };
  /** The files that were written in between, as far as the snapshots list them. */
  paths: string[];
}

export interface IndexedSession<Place = unknown, Cursor = unknown, Locator = unknown> {
  entry: SessionEntry<Place>;
  scan: Scan<Cursor, Locator>;
}

// Resolving

export interface SessionReader<Locator = unknown> {
  /**
   * The files of one turn for which `wants` holds, one at a time so that memory stays flat.
   * The caller drops a file whose sides have the same bytes and mode.
   */
  changes(turn: ScannedTurn<Locator>, wants: (path: string) => boolean): AsyncIterable<RecordedChange>;
  /** Why the turn may have changed files that `changes` does not give. Left out by a store that misses none. */
  gaps?(turn: ScannedTurn<Locator>): Promise<Gap[]>;
  close(): Promise<void>;
}

export interface RecordedChange {
  path: string;
  before: RecordedSide;
  after: RecordedSide;
  changedBy?: ChangedBy;
  renamedFrom?: string;
}

/** A side is exact unless it gives a reason in `inferred`. The bytes of a link are its target. */
export type RecordedSide =
  | {
      state: 'present';
      bytes: Uint8Array;
      mode?: number;
      link?: boolean;
      inferred?: InferredReason;
      encrypted?: boolean;
    }
  | { state: 'absent'; inferred?: InferredReason }
  | { state: 'unknown'; reason: UnknownReason; problem?: Problem };
