import { pendingAdapter } from '../pending.ts';

export const openCode = pendingAdapter('opencode');
