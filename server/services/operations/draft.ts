import type { Blocker, Plan, PlanKind, PlanRequest, Skipped, Subject } from '../../../shared/api/plans.ts';
import type { ResolvedTurn, Turn, TurnFacts } from '../../domain/turn.ts';
import type { FileSwap } from '../../files/disk-change.ts';
import type { Worktree } from '../../files/worktree.ts';
import type { RemovalRequest, Rewrite, Standing } from '../../stores/parts.ts';
import type { Store } from '../../stores/store.ts';

import type { Heading } from './journal.ts';

export type DraftedRequests = { [Kind in Exclude<PlanKind, 'empty-trash'>]: PlanRequest & { kind: Kind } };

/** Reads, and says what would have to change. It writes nothing: `Operations` does that. */
export type Planner<Kind extends keyof DraftedRequests> = (request: DraftedRequests[Kind]) => Promise<Draft>;

export type Planners = { [Kind in keyof DraftedRequests]: Planner<Kind> };

/** A plan that can be run, once. */
export interface Prepared extends Pick<Plan, 'steps' | 'skipped' | 'final'> {
  run(heading: Heading): Promise<Applied>;
}

export interface Applied {
  operationId: string;
  /** What was previewed and had to stay. */
  skipped?: Skipped[];
}

/** The plan's steps and freed bytes are worked out from `work`. */
export interface Draft<Work = Removal | Edit> {
  subject?: Subject;
  work: Work;
  skipped?: Skipped[];
  blockers?: Blocker[];
  /** It is known to be a guess or incomplete. */
  partial?: boolean;
  preview?: Pick<Plan, 'cleanup' | 'restore' | 'branch' | 'protection' | 'continuation'>;
}

/**
 * Data that leaves the agents' stores. At apply the index is refreshed and the planner is asked again. Only what it
 * chose both times goes, as the adapter then plans it under the agent's lock.
 */
export interface Removal {
  type: 'removal';
  stores: StoreRemoval[];
  /** The turns that lose their data, where the planner chose by turn. */
  turns?: TurnFacts[];
  /** Bypasses the trash, and so is final. */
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
  standings?: { turn: Turn; standing: Standing }[];
  /** The turns that the new contents come from. */
  sources?: ResolvedTurn[];
  /** Turns whose sides of the written files go to the vault first. */
  saveTurns?: ResolvedTurn[];
  /** A folder that was made since then goes with the last of its files. */
  sinceMs?: number;
  /** An agent's own settings files. */
  rewrites?: Rewrite[];
  branch?: NewBranch;
  /** These are made before the files are written. */
  worktree?: Worktree;
  folders?: string[];
  /** A conversation for an agent to go on with. `prepare` puts its files in the vault, and is called at apply. */
  session?: { path: string; prepare(): Promise<FileSwap[]> };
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
  link?: boolean;
}

export interface NewBranch {
  /** Any folder of the repository's work tree. */
  folder: string;
  /** Without `refs/heads/`. */
  name: string;
  /** Adds the commits to the repository, moving no ref, and returns the id of the last. Called at apply. */
  writeCommits(): Promise<string>;
}
