import { pendingBuilder } from '../pending.ts';

export const dshRewindBuilder = pendingBuilder('dsh-rewind');
