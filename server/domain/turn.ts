import type { RangeGap } from '../../shared/api/restore.ts';
import type { CheckpointStatus, Gap, LineCounts, LocalText, Mark } from '../../shared/model.ts';
import type { SessionRow } from '../db/index-schema.ts';
import type { StoredTurn } from '../db/turn-row.ts';
import type { ScannedSession, Span, Store } from '../stores/store.ts';
import type { TurnFile } from './readings.ts';

/** A session as the index knows it. */
export interface KnownSession extends SessionRow {
  /** Undefined when only our copies remain. */
  store: Store | undefined;
  /** Hooks have kept its conversation. */
  isKept: boolean;
  /** Gives a path that the store recorded as it is on this machine. */
  localPath(recorded: string): string;
}

/** The part of a turn that is cheap enough to load for all of them at once. */
export interface TurnFacts {
  id: string;
  nativeId: string;
  sessionId: string;
  number: number;
  startedAtMs: number;
  /** The user's, where they have given one, and else the store's. */
  status: CheckpointStatus;
  /** The agent is still recording it. */
  open: boolean;
  /** The vault has a copy. */
  pinned: boolean;
  /** The agent's own pin flag is set. */
  flagged: boolean;
  /** False once it is listed only because of our copy. */
  inStore: boolean;
  /** The store has marked its content as removed. */
  cleaned: boolean;
  /** Some of that content is still there. */
  remnant: boolean;
  /** Until it is resolved, the number of files that it may have changed. */
  fileCount: number;
}

/** One turn as every service sees it: the user's status is laid over the store's, and paths are local. */
export interface Turn extends TurnFacts {
  session: KnownSession;
  /** The turn that the conversation went on from. */
  parentId: string | null;
  /** Shared with its copies in forks. */
  identity: string;
  prompt: string;
  endedAtMs: number;
  undoneFrom?: 'active' | 'kept';
  /** Shared by the turns that one revert undid. */
  revertBatch?: string;
  /** Its status is kept in our data, whatever the agent's records say. */
  hasOwnStatus: boolean;
  abandoned: boolean;
  inherited: boolean;
  /** Its record is missing, so listing no file proves nothing. */
  unrecorded: boolean;
  /** It may have changed files that it does not list. */
  incomplete: boolean;
  span?: Span;
  /** We have snapshots from before and after it. */
  isSnapshotted: boolean;
  /** What its store's log names, changed or not. */
  namedPaths: string[];
  commands: string[];
  outsideTools?: string[];
  marks: Mark[];
  note?: LocalText;
  /** Null until it is resolved. */
  lines: LineCounts | null;
  expiresAtMs: number | null;
  expiresInTurns: number | null;
  /** For the sources of its sides. */
  scan: StoredTurn & { key: number; digest: number };
}

export interface ResolvedTurn extends Turn {
  /** What the turn changed, by path. */
  files: ReadonlyMap<string, TurnFile>;
  /** Differences that only the next prompt saw, and that may be the user's own. */
  unclaimed: TurnFile[];
  gaps: Gap[];
}

/** Its agent has dropped it, and the hooks have kept it. */
export const isOnlyOurs = ({ isKept, state }: KnownSession): boolean => isKept && state === 'archived';

/** Before any mapping. */
export function recordedWorkspaceOf({ scanned, workspace }: KnownSession): string | null {
  const session: ScannedSession | null = JSON.parse(scanned ?? 'null');
  return session?.workspace ?? workspace;
}

export const allFilesOf = ({ files, unclaimed }: ResolvedTurn): TurnFile[] => [...files.values(), ...unclaimed];

/** A session is opened once for all of its turns that are to be read. */
export function bySession<T extends Turn>(turns: Iterable<T>): [KnownSession, T[]][] {
  const groups = new Map<string, [KnownSession, T[]]>();
  for (const turn of new Set(turns)) {
    const group = groups.get(turn.sessionId) ?? [turn.session, []];
    group[1].push(turn);
    groups.set(turn.sessionId, group);
  }
  return [...groups.values()];
}

/** Without the copies that forks hold. Each has to come after its original. */
export function originalsOf(turns: Turn[]): Turn[] {
  const seen = new Set<string>();
  return turns.filter(({ inherited, identity }) => !(inherited && seen.has(identity)) && seen.add(identity));
}

export const gapsIn = (turns: ResolvedTurn[]): RangeGap[] =>
  turns.flatMap(({ gaps, number }) => gaps.map((gap) => ({ ...gap, turnNumber: number })));
