import type { Blocker, Plan, PlanKind, PlanRequest, Skipped, Subject } from '../../../shared/api/plans.ts';
import type { RemovalRequest, Rewrite, Standing } from '../../stores/parts.ts';
import type { Store } from '../../stores/store.ts';

/** Reads, and says what would have to change. It writes nothing: `Operations` does that. */
export type Planner<Kind extends PlanKind> = (request: PlanRequest & { kind: Kind }) => Promise<Draft>;

/** The plan's steps and freed bytes are worked out from `work`. */
export interface Draft {
  subject?: Subject;
  work: Removal | Edit;
  skipped?: Skipped[];
  blockers?: Blocker[];
  preview?: Pick<Plan, 'cleanup' | 'restore' | 'branch'>;
}

/**
 * Data that leaves the agents' stores. At apply the index is refreshed and the planner is asked again. Only what it
 * chose both times goes, as the adapter then plans it under the agent's lock.
 */
export interface Removal {
  type: 'removal';
  stores: StoreRemoval[];
  /** Bypasses the trash, and so cannot be undone. */
  deleteNow?: boolean;
}

export interface StoreRemoval extends Omit<RemovalRequest, 'nowMs'> {
  store: Store;
}

/** All or nothing. It is stale once a file or a status is no longer as the planner saw it. */
export interface Edit {
  type: 'edit';
  files?: FileEdit[];
  /** Written to the agent's records where it has them, else to state.db. */
  standings?: { checkpointId: string; standing: Standing }[];
  /** Checkpoints whose sides go to the vault first. */
  saveTurns?: string[];
  /** An agent's own settings files. */
  rewrites?: Rewrite[];
  branch?: NewBranch;
  /** Runs just before anything is written, with the index up to date. It refuses by throwing. */
  recheck?(): Promise<void>;
}

/** Null is an absent file. One whose `from` and `to` agree is checked but not written. */
export interface FileEdit {
  path: string;
  /** The workspace or chosen folder. No link on the way to the file may lead out of it. */
  within: string;
  /** What is on disk now. */
  from: FileVersion | null;
  /** Any id that `Contents.read` knows. A null mode keeps that of the file on disk. */
  to: FileVersion | null;
}

/** A `PresentSide` is one. */
export interface FileVersion {
  contentId: string;
  mode: number | null;
  sizeBytes: number;
}

export interface NewBranch {
  /** Any folder of the repository's work tree. */
  folder: string;
  /** Without `refs/heads/`. */
  name: string;
  /** Adds the commits to the repository, moving no ref, and returns the id of the last. Called at apply. */
  writeCommits(): Promise<string>;
}
