import { continuing } from '../dsh/continuing.ts';
import { AGENT, locateHome } from '../dsh/home.ts';
import { midTurnOf } from '../dsh/mid-turn.ts';
import { replayingMovedForks } from '../dsh-log/moved-forks.ts';
import type { StoreAdapter } from '../store-adapter.ts';
import { listRewind, type RewindPlace } from './listing.ts';
import { openRewind } from './reader.ts';
import { DATABASE_OPTION } from './records.ts';
import { planRewindRemoval } from './removal.ts';
import { type RewindCursor, type RewindLocator, scanRewind } from './scan.ts';
import { mergeTable } from './table-edits.ts';
import { classifyRewind, rewindBackups } from './usage.ts';

export const dshRewind: StoreAdapter<RewindPlace, RewindCursor, RewindLocator> = {
  info: {
    source: 'dsh-rewind',
    label: 'DSH Checkpoint Rewind',
    agent: AGENT,
    rewindHint: {
      en: 'To take the conversation back too, type /rewind in DeepSeek Harness. It goes on in a new session.',
      zh: '如需同时回退对话，请在 DeepSeek Harness 中输入 /rewind，对话会在新会话中继续。',
    },
    cleanupWarning: {
      en: '/rewind no longer offers cleaned checkpoints. Those kept in git free almost nothing: their objects stay in your repository until git gc.',
      zh: '/rewind 不会再列出已清理的检查点。保存在 git 中的检查点几乎不会释放空间：其对象会留在你的仓库中，直到 git gc。',
    },
    unsupported: {},
    options: [
      {
        key: DATABASE_OPTION,
        label: { en: 'SQLite database of dsh-checkpoint-rewind', zh: 'dsh-checkpoint-rewind 的 SQLite 数据库' },
      },
    ],
  },
  locate: locateHome,
  list: listRewind,
  ...replayingMovedForks({ scan: scanRewind, open: openRewind }),
  midTurn: midTurnOf,
  continuing,
  usage: { classify: classifyRewind, backupsByFile: rewindBackups },
  clean: { planRemoval: planRewindRemoval, mergeUndo: mergeTable },
};
