import type { Problem } from '../../../shared/model.ts';
import type { UnknownReason } from '../../../shared/reasons.ts';
import type { RecordedSide } from '../store.ts';

/** All that it takes to open one snapshot. */
export type SnapshotRef =
  | { provider: 'copy'; cwd: string; folder: string; excludes?: string[] }
  /** `id` is the tree where the record has one, since that outlives its commit. */
  | { provider: 'git'; cwd: string; id: string };

export interface Loss {
  reason: UnknownReason;
  problem?: Problem;
}

/** The workspace at one moment. Paths are absolute, as recorded. */
export interface Snapshot {
  /** The paths that may differ from an earlier snapshot. Null stands for an empty one. */
  differences(earlier: SnapshotRef | null): Promise<string[] | Loss>;
  side(path: string): Promise<RecordedSide>;
  /** Whether it would have left out a new file or folder, by its path in the workspace. Left out where it takes none. */
  skips?(relative: string): boolean;
}

export function isLoss(value: object): value is Loss {
  return 'reason' in value;
}
