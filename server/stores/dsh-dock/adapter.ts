import { pendingAdapter } from '../pending.ts';

export const dshDock = pendingAdapter('dsh-dock');
