import { pendingAdapter } from '../pending.ts';

export const dshSnapshots = pendingAdapter('dsh-snapshots');
