import { z } from 'zod';
import type { Problem } from '../../../shared/model.ts';
import { turnId } from '../dsh/home.ts';
import { cachedByStamp } from '../dsh/store-files.ts';
import type { InterruptedRestore } from '../parts.ts';
import { readJson } from '../support/disk.ts';
import { dockPaths } from './layout.ts';

const Journal = z.object({
  steps: z.array(z.object({ path: z.string() })),
  records: z.array(z.object({ sessionId: z.string(), turn: z.number() })),
});

const readJournal = cachedByStamp((file) => readJson(file, Journal));

/** A journal that cannot be read counts too: only the plugin may decide to drop it. */
export function interruptedRestore(root: string): InterruptedRestore | null {
  const file = dockPaths(root).journal;
  const read = readJournal(file);
  if (read.state === 'missing') return null;
  const { steps, records } = read.state === 'ok' ? read.value : { steps: [], records: [] };
  return {
    file,
    paths: [...new Set(steps.map(({ path }) => path))],
    turnIds: records.map(({ sessionId, turn }) => turnId(sessionId, turn)),
    howToResolve: {
      en: 'Open the checkpoint dock in DeepSeek Harness. Its banner offers to finish the restore, which overwrites the files, or to drop it, which leaves them as they are now.',
      zh: '请在 DeepSeek Harness 中打开检查点面板。顶部提示可以完成这次恢复（覆盖相关文件），也可以放弃它（文件保持现状）。',
    },
  };
}

export function journalProblem({ file, howToResolve }: InterruptedRestore): Problem {
  return { code: 'interrupted-restore', file, detail: `The plugin left a restore half done. ${howToResolve.en}` };
}
