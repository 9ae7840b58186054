import { pendingBuilder } from '../pending.ts';

export const openCodeBuilder = pendingBuilder('opencode');
