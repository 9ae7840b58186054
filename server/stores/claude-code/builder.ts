import { pendingBuilder } from '../pending.ts';

export const claudeCodeBuilder = pendingBuilder('claude-code');
