import { type Checkpoint, CheckpointStatus } from '../../../../shared/model.ts';

export const STATUS_FILTERS = [...CheckpointStatus.options, 'pinned'] as const;
export type StatusFilter = (typeof STATUS_FILTERS)[number];

export function matchesFilter(checkpoint: Checkpoint, filter: StatusFilter | undefined): boolean {
  if (filter === undefined) return true;
  return filter === 'pinned' ? checkpoint.pinned : checkpoint.status === filter;
}
