import { pendingBuilder } from '../pending.ts';

export const dshDockBuilder = pendingBuilder('dsh-dock');
