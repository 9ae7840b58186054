import { continuing } from '../dsh/continuing.ts';
import { AGENT, locateHome } from '../dsh/home.ts';
import { midTurnOf } from '../dsh/mid-turn.ts';
import type { SessionLog } from '../dsh/session-log.ts';
import type { LogPlace } from '../dsh/sessions.ts';
import { claimAgentFile, segmentsBelow } from '../dsh/usage.ts';
import type { StoreAdapter } from '../store-adapter.ts';
import { listLogs } from './listing.ts';
import { openLog } from './reader.ts';
import { type LogLocator, scanLog } from './scan.ts';

const ONLY_THE_LOG = {
  en: 'Without a checkpoint plugin, DeepSeek Harness keeps only the conversation, and Rewindow never removes one.',
  zh: '未安装检查点插件时，DeepSeek Harness 只保存对话本身，而 Rewindow 从不删除对话。',
};

export const dshLog: StoreAdapter<LogPlace, SessionLog[], LogLocator> = {
  info: {
    source: 'dsh-log',
    label: 'DSH Session Log',
    agent: AGENT,
    rewindHint: {
      en: 'To take the conversation back too, fork the session from an earlier turn in DeepSeek Harness.',
      zh: '如需同时回退对话，请在 DeepSeek Harness 中从较早的一轮分叉会话。',
    },
    cleanupWarning: ONLY_THE_LOG,
    unsupported: { sessionCleanup: ONLY_THE_LOG, retention: ONLY_THE_LOG },
    options: [],
  },
  locate: locateHome,
  list: listLogs,
  scan: scanLog,
  open: openLog,
  midTurn: midTurnOf,
  continuing,
  usage: {
    classify: async ({ root }) => ({ claim: (file) => claimAgentFile(segmentsBelow(root, file)) }),
    backupsByFile: async () => [],
  },
};
