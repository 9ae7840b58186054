import type { AgentSetting, CheckpointStatus, LocalText, UsageCategory } from '../../shared/model.ts';
import type { KeepReason } from '../../shared/reasons.ts';
import type { IndexedSession, ScannedTurn, SessionEntry, Store } from './store.ts';

// What an adapter can do besides reading. Each part is optional.

// Measuring

export interface UsagePart<Place = unknown, Cursor = unknown, Locator = unknown> {
  /** Says what the files in the agent's folder are. The caller walks and measures. */
  classify(store: Store): Promise<UsageClassifier>;
  /** Which of the store's files hold versions of which workspace file. No content is read. */
  backupsByFile(store: Store, session: IndexedSession<Place, Cursor, Locator>): Promise<FileBackups[]>;
}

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

// Cleaning

export interface CleanPart<Place = unknown, Cursor = unknown, Locator = unknown> {
  /** What would have to go, from the disk as it is now. It is asked again, under the lock, just before anything moves. */
  planRemoval(store: Store, request: RemovalRequest<Place, Cursor, Locator>): Promise<RemovalPlan>;
  /**
   * For a file that a cleanup rewrote and that the agent goes on writing: the text that puts back what the cleanup took
   * and keeps what came since. Null for any other file. Throws `store_busy` while the agent would overwrite it.
   */
  mergeUndo?(store: Store, file: RewrittenFile, nowMs: number): Promise<string | null>;
}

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
  /** Only what Rewindow itself has recorded of it may go. */
  onlyOurs?: boolean;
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
  /** The file goes instead. */
  removes?: boolean;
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

export interface StoreLock {
  /** Takes the agent's own lock, or throws `store_busy`. Holders let go within two seconds. */
  take(store: Store): Promise<() => Promise<void>>;
  /** Drops a lock that we held when we were killed, for an agent that would go without checkpoints until it expired. */
  dropAfterCrash?(store: Store): Promise<void>;
}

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

// Hooks

export type HookEvent = 'start' | 'end' | 'close';

/** All that the hook needs to know of an agent. It is saved with the rules, so the hook loads no adapter. */
export interface HookProtocol {
  /** By the agent's names. Only those that its old versions know too: one that is unknown can void its settings. */
  events: Record<string, HookEvent>;
  /** How far below the agent's folder a conversation's file lies. */
  transcriptDepth: number;
  /** Files and folders that reading the conversation also needs, from its folder. `{session}` stands for the id. */
  companions: string[];
  /** The field of the end event that lists the tasks in the background. */
  backgroundField?: string;
  /** For an agent that also sends its start event in mid-turn: the field that is empty then. */
  promptField?: string;
}

export interface HookPart {
  protocol: HookProtocol;
  settingsFile(root: string): string;
  timeoutUnitMs: number;
  /** What runs a hook's command on Windows. */
  windowsShell: 'sh' | 'powershell';
  /** What a hook's entry must also say to get that shell. */
  windowsFields?: Record<string, string>;
  /** No hook is set until the agent has made its folder, even on a machine where no agent has run yet. */
  needsFolder?: boolean;
  /** What the user has to do in the agent before it runs the hook. Rewindow never does that for them. */
  consent?: LocalText;
}

// Continuing

export interface ContinuePart<Place = unknown, Locator = unknown> {
  /** The command that opens an empty session. */
  start: string[];
  /** The conversation, cut into a passage for each turn that the agent still has. `turns` are all of the session's. */
  read(store: Store, entry: SessionEntry<Place>, turns: ScannedTurn<Locator>[]): Promise<Passage[]>;
  /** For an agent whose versions take different copies: which of them works in its folder now. `write` is told. */
  variantIn?(root: string): string;
  /**
   * Describes a new session that holds these passages, oldest first. There is at least one. The agent's own undo in it must
   * never touch another folder than `target.folder`. Returns why not, for a version whose format is not known to work.
   */
  write(passages: CopiedPassage[], target: NewSessionTarget): NewSession | { unsupported: LocalText };
}

/** One turn's part of a conversation. Pins keep it for years, so `rows` are the agent's own, in no format of ours. */
export interface Passage {
  turnId: string;
  /** The turn whose passage comes just before. Null for the first, which also has the session's header. */
  follows: string | null;
  /** All that comes after that passage, up to the turn's end. */
  rows: string;
  /** The store's files that these rows are the first to need, by absolute path. */
  files?: string[];
}

export interface CopiedPassage extends Pick<Passage, 'turnId' | 'rows'> {
  /** Those of its files that still exist, by base name. */
  files: { name: string; contentId: string; mtimeMs: number; mode?: number }[];
}

export interface NewSessionTarget {
  /** From which the adapter makes ids in the agent's own shape. */
  uuid: string;
  /** The agent's folder, which need not exist any more. */
  root: string;
  /** What `variantIn` said of that folder. */
  variant?: string;
  /** One of ours, for a file that the agent imports. */
  importFolder: string;
  /** The workspace as the rows name it, and the one that the new session is to work in. */
  workspace: string;
  folder: string;
  title: string;
  /** For the model to read before the next prompt. It may be empty. */
  note: string;
  nowMs: number;
}

export interface NewSession {
  /** Left out where the agent makes up its own at import. */
  nativeId?: string;
  /** All of them new, by absolute path. The conversation comes last, so that it is never seen without the others. */
  files: ({ path: string; bytes: Uint8Array } | { path: string; contentId: string; mtimeMs: number; mode?: number })[];
  /** Run one after the other in `folder`. The last opens the session. */
  commands: string[][];
  /** What to do then, where the command cannot name the session. */
  hint?: LocalText;
}
