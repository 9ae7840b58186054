import { pendingBuilder } from '../pending.ts';

export const geminiCliBuilder = pendingBuilder('gemini-cli');
