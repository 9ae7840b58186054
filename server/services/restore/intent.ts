import type { RangeGap, Refusal } from '../../../shared/api/restore.ts';
import type { Move } from '../../domain/restore/moves.ts';
import type { ResolvedTurn } from '../../domain/turn.ts';
import type { Standing } from '../../stores/parts.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { AttemptFinder } from '../compare/attempts.ts';
import type { History } from '../history/history.ts';
import type { RunningTurns } from '../history/running-turns.ts';
import type { SideSource } from '../history/sources.ts';
import type { Indexer } from '../indexing/indexer.ts';
import type { StoreRoots } from '../indexing/store-roots.ts';
import type { Protection } from '../protection/protection.ts';

export interface RestoreParts {
  history: History;
  /** The agents' stores alone, without our copies. */
  store: SideSource;
  running: RunningTurns;
  protection: Protection;
  attempts: AttemptFinder;
  indexer: Indexer;
  roots: StoreRoots;
  pool: WorkerPool;
  dataDir: string;
  now(): number;
}

/** What a restore sets out to do, by the history alone. */
export interface Intent {
  /** The workspace, or the folder of a copy. */
  folder: string | null;
  moves: Move[];
  refusals: Refusal[];
  /** A file that cannot be restored, or is not just as the turn left it, stops the whole restore. */
  strict?: boolean;
  standings?: { turn: ResolvedTurn; standing: Standing }[];
  /** The turns whose commands it lists as not undone. */
  range?: ResolvedTurn[];
  /** The turns of which it means to leave nothing. */
  passed?: ResolvedTurn[];
  gaps?: RangeGap[];
  /** The turns that it takes content from. */
  sources: ResolvedTurn[];
  /** The turns whose later sides it may overwrite, oldest first. */
  known?: ResolvedTurn[];
  /** False where a running turn does not matter, because nothing in the workspace is written. */
  inWorkspace: boolean;
}
