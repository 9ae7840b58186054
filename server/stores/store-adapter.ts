import type { SourceInfo } from '../../shared/model.ts';
import type { CleanPart, ContinuePart, HookPart, RecordWriter, SettingsEditor, StoreLock, UsagePart } from './parts.ts';
import type { Listing, Machine, MidTurn, RestoreRules, Scan, SessionEntry, SessionReader, Store } from './store.ts';

/**
 * One agent's checkpoint format: a core that reads, and an optional part for each further job (`parts.ts`).
 * An adapter reads and describes; the one file that it may create is the agent's lock.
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

  /** The evidence that the agent is in the middle of a turn, or null. Asked of running and recently written sessions. */
  midTurn(store: Store, entry: SessionEntry<Place>, nowMs: number): Promise<MidTurn | null>;

  /** The program and arguments that reopen the session in its workspace. */
  resumeCommand?(nativeId: string): string[];

  /** For an agent with a restore of its own, which ours must not confuse. */
  restoreRules?: RestoreRules;

  usage?: UsagePart<Place, Cursor, Locator>;
  clean?: CleanPart<Place, Cursor, Locator>;
  /** Present where the store keeps statuses and pins in records of its own. */
  records?: RecordWriter;
  settings?: SettingsEditor;
  lock?: StoreLock;
  hooks?: HookPart;
  continuing?: ContinuePart<Place, Locator>;
}
