import { basename, relative, sep } from 'node:path';
import type { UsageCategory } from '../../../shared/model.ts';
import type { UsagePart } from '../parts.ts';
import { inventoryOf } from './inventory.ts';
import { ROLLOUT_NAME } from './layout.ts';

/** By the first name below the root. */
const CATEGORIES: [RegExp, UsageCategory][] = [
  [
    /^(?:sessions|archived_sessions|history\.jsonl|session_index\.jsonl|thread_history_.*|turn_metadata_.*)$/,
    'transcripts',
  ],
  [/^(?:log|logs_.*)$/, 'logs'],
  [/^(?:\.?tmp|shell_snapshots)$/, 'temporary'],
];

export const usage: UsagePart = {
  async classify({ root }) {
    const threads = [...(await inventoryOf(root)).threads.values()];
    const owners = new Map(threads.flatMap(({ id, subagents }) => subagents.map(({ threadId }) => [threadId, id])));
    return {
      claim(file) {
        const [top = ''] = relative(root, file).split(sep);
        const [, category] = CATEGORIES.find(([name]) => name.test(top)) ?? [];
        const [, id] = ROLLOUT_NAME.exec(basename(file)) ?? [];
        return category && { category, owners: id ? [owners.get(id) ?? id] : [] };
      },
    };
  },
  // File versions exist only as patches inside the conversation.
  backupsByFile: async () => [],
};
