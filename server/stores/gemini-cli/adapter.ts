import { pendingAdapter } from '../pending.ts';

export const geminiCli = pendingAdapter('gemini-cli');
