import { pendingAdapter } from '../pending.ts';

export const dshRewind = pendingAdapter('dsh-rewind');
