import { pendingAdapter } from '../pending.ts';

export const claudeCode = pendingAdapter('claude-code');
