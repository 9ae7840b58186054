import type { PathMapping } from '../../shared/api/roots.ts';
import type {
  AgentSetting,
  CheckpointStatus,
  LocalText,
  Mark,
  Problem,
  SessionState,
  SourceInfo,
  UsageCategory,
} from '../../shared/model.ts';
import type { DeletedReason, InferredReason, KeepReason, UnknownReason } from '../../shared/reasons.ts';

/**
 * One agent's checkpoint format. An adapter reads and describes; the one file that it may create is the agent's lock.
 * Everything but `locate`, `resumeCommand` and the locking runs in a worker, so synchronous reads are fine.
 * Damage is returned as a problem and never thrown. Paths go in and out as the store recorded them.
 *
 * The three type parameters are the adapter's private notes. They must survive a trip through JSON.
 */
export interface StoreAdapter<Place = unknown, Cursor = unknown, Locator = unknown> {
  info: SourceInfo;

  /** The agent's own folders for this home, whether or not they exist. Touches no disk. */
  locate(machine: Machine): string[];

  /** Values for `info.options` that the agent's own variables set. */
  defaultOptions?(machine: Machine): Record<string, string>;

  /** Which sessions exist, by listing and `stat`. It runs every few seconds, so it reads as little as it can. */
  list(store: Store, nowMs: number): Promise<Listing<Place>>;

  /**
   * Titles, prompts, paths, commands and locators of one session, without file contents. Always returns every turn;
   * `previous` lets it go on from where it stopped, and must not change the result.
   */
  scan(store: Store, entry: SessionEntry<Place>, previous?: Scan<Cursor, Locator>): Promise<Scan<Cursor, Locator>>;

  /** Opens a session to work out the bytes of some of its turns. */
  open(store: Store, entry: SessionEntry<Place>): Promise<SessionReader<Locator>>;

  /** Whether the agent is in the middle of a turn. Asked only of a running session. */
  isMidTurn(store: Store, entry: SessionEntry<Place>, nowMs: number): Promise<boolean>;

  /** The program and arguments that reopen the session in its workspace. */
  resumeCommand?(nativeId: string): string[];

  /** Says what the files in the agent's folder are. The caller walks and measures. */
  classify(store: Store): Promise<UsageClassifier>;

  /** Which of the store's files hold versions of which workspace file. No content is read. */
  backupsByFile(store: Store, session: IndexedSession<Place, Cursor, Locator>): Promise<FileBackups[]>;

  /** What would have to go, from the disk as it is now. It is asked again, under the lock, just before anything moves. */
  planRemoval(store: Store, request: RemovalRequest<Place, Cursor, Locator>): Promise<RemovalPlan>;

  /**
   * For a file that a cleanup rewrote and that the agent goes on writing: the text that puts back what the cleanup took
   * and keeps what came since. Null for any other file. Throws `store_busy` while the agent would overwrite it.
   */
  mergeUndo?(store: Store, file: RewrittenFile, nowMs: number): Promise<string | null>;

  /** Takes the agent's own lock, or throws `store_busy`. Holders let go within two seconds. */
  lock?(store: Store): Promise<() => Promise<void>>;

  /** Drops a lock that we held when we were killed, for an agent that would go without checkpoints until it expired. */
  unlockAfterCrash?(store: Store): Promise<void>;

  /** Present where the store keeps statuses and pins in records of its own. */
  records?: RecordWriter;

  settings?: SettingsEditor;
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
  /** Absolute. Every file that the turn changed; it may name some that turn out unchanged. */
  paths: string[];
  /** Shell commands that ran, in order. */
  commands: string[];
  /** Names of calls to tools outside the agent (MCP). */
  outsideTools?: string[];
  marks?: Mark[];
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
  /** The conversation shows that it wrote files, and the store has no record of it. */
  unrecorded?: boolean;
  /**
   * All that `SessionReader` needs besides the store's contents. A turn is resolved again only when the scan
   * gives it differently, so the locator must change when the answer would.
   */
  locator: Locator;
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
  close(): Promise<void>;
}

export interface RecordedChange {
  path: string;
  before: RecordedSide;
  after: RecordedSide;
  changedBy?: 'shell' | 'subagent';
  renamedFrom?: string;
}

/** A side is exact unless it gives a reason in `inferred`. */
export type RecordedSide =
  | { state: 'present'; bytes: Uint8Array; mode?: number; inferred?: InferredReason; encrypted?: boolean }
  | { state: 'absent'; inferred?: InferredReason }
  | { state: 'unknown'; reason: UnknownReason; problem?: Problem };

// Measuring

export interface UsageClassifier {
  /** Data that this source keeps outside the root. */
  extraFolders?: string[];
  /** The SQLite databases that this source opens. */
  databases?: string[];
  /** Undefined for a file that is not this source's; it then counts as `other`, unless another source claims it. */
  claim(file: string): Claim | undefined;
}

export interface Claim {
  category: UsageCategory;
  /** Native ids of the sessions that need the file. */
  owners: string[];
  /** For data that belongs to a workspace rather than to sessions. */
  workspace?: string;
}

export interface FileBackups {
  /** The workspace file, or null where the store no longer says. */
  path: string | null;
  storeFiles: string[];
  /** Each store file holds the content as it is, so it can be shown where no turn names it any more. */
  plainCopies?: boolean;
}

// Removing

export interface RemovalRequest<Place = unknown, Cursor = unknown, Locator = unknown> {
  /** The caller has already left out what is running, or was written to in the last hour. */
  targets: RemovalTarget<Place, Cursor, Locator>[];
  /** Also take data that no session names: leaked blobs, stale temporary files, unused repositories. */
  unreferenced: boolean;
  nowMs: number;
}

export interface RemovalTarget<Place = unknown, Cursor = unknown, Locator = unknown>
  extends IndexedSession<Place, Cursor, Locator> {
  /**
   * `all`: its checkpoint data and, if it is deleted, its leftovers; never a conversation.
   * A list: only what these turns need and neither side of any other turn does.
   */
  turnIds: 'all' | string[];
}

export interface RemovalPlan {
  /** Carried out in order. Stopping after any group, or any step, leaves a store that the agent can read. */
  groups: RemovalGroup[];
  kept: KeptData[];
}

export interface RemovalGroup {
  /** Native id, or null for data that no session names. Data shared among targets goes with the last of them. */
  sessionId: string | null;
  /** What the data is, where there is no session to name it. */
  label?: LocalText;
  steps: StoreStep[];
}

export type StoreStep =
  /** Moves a file or folder to the trash. */
  | { type: 'trash'; path: string }
  /** Leaves a shared file in place and puts a copy in the trash, since the agent may drop it before an undo. */
  | { type: 'copy'; path: string }
  | Rewrite;

/** Replaces one of the agent's own files, atomically. Groups that share a file carry the same step, which is done once. */
export interface Rewrite {
  type: 'rewrite';
  path: string;
  text: string;
}

export interface RewrittenFile {
  path: string;
  /** Its text before the cleanup, just after it, and now. */
  original: string;
  written: string;
  current: string;
}

export interface KeptData {
  sessionId: string | null;
  reason: KeepReason;
  path?: string;
  note?: LocalText;
}

// Writing records and settings

export interface RecordWriter {
  /** The new text of each record, from the disk as it is now. Call it under the lock. Throws `conflict` where the agent's rules forbid a write. */
  plan(store: Store, changes: RecordChange[], nowMs: number): Promise<Rewrite[]>;
  /** A restore that the agent began and did not end. No record may be written until it is resolved. */
  interruptedRestore(store: Store): Promise<InterruptedRestore | null>;
}

export interface RecordChange {
  sessionId: string;
  turnId: string;
  /** The whole new standing of the turn; left out to keep it. */
  standing?: Standing;
  pinned?: boolean;
}

export interface Standing {
  status: Exclude<CheckpointStatus, 'open'>;
  undoneFrom?: 'active' | 'kept';
  revertBatch?: string;
  /** Native id of the turn that the revert went back to. */
  revertTarget?: string;
}

export interface InterruptedRestore {
  file: string;
  paths: string[];
  turnIds: string[];
  howToResolve: LocalText;
}

export interface SettingsEditor {
  /** Throws `bad_request`, naming the file and the cause, where the file cannot be understood. */
  read(store: Store): Promise<AgentSetting[]>;
  /** Keeps every other key. Throws `bad_request` for a value that the agent would reject or misread. */
  plan(store: Store, values: Record<string, number | boolean>): Promise<Rewrite[]>;
}
