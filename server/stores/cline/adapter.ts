import { posix, win32 } from 'node:path';
import type { StoreAdapter } from '../store-adapter.ts';
import { listSessions, midTurnOf, type Place } from './listing.ts';
import { SESSIONS_OPTION } from './manifest.ts';
import { TurnReader } from './reader.ts';
import { scanSession } from './scan.ts';
import { classify, IN_THE_PROJECT, planRemoval } from './storage.ts';

export const cline: StoreAdapter<Place, null, string> = {
  info: {
    source: 'cline',
    label: 'Cline',
    agent: 'Cline',
    rewindHint: {
      en: 'To take the conversation back too, run /undo in Cline and restore only the chat.',
      zh: '如需同时回退对话，请在 Cline 中运行 /undo，并选择只还原对话。',
    },
    cleanupWarning: {
      en: 'Only scratch indexes go, which Cline makes again when it needs them. Its /undo loses nothing.',
      zh: '只会清理临时索引，Cline 需要时会重新生成。它的 /undo 不受影响。',
    },
    unsupported: { sessionCleanup: IN_THE_PROJECT, retention: IN_THE_PROJECT },
    options: [{ key: SESSIONS_OPTION, label: { en: 'Cline’s sessions folder', zh: 'Cline 的会话文件夹' } }],
  },
  locate({ home, variables: { CLINE_DATA_DIR: data, CLINE_DIR: own }, platform }) {
    const { join, resolve } = platform === 'win32' ? win32 : posix;
    return [resolve(data?.trim() || join(own?.trim() || join(home, '.cline'), 'data'))];
  },
  defaultOptions: ({ variables: { CLINE_SESSION_DATA_DIR: folder } }) => ({
    ...(folder?.trim() && { [SESSIONS_OPTION]: folder.trim() }),
  }),
  list: listSessions,
  scan: async (_store, entry) => scanSession(entry),
  open: async (store, entry) => new TurnReader(store, entry),
  midTurn: async (_store, entry, nowMs) => midTurnOf(entry, nowMs),
  resumeCommand: (nativeId) => ['cline', '-i', '--id', nativeId],
  // No file in Cline's own folder holds a version of a workspace file.
  usage: { classify, backupsByFile: async () => [] },
  clean: { planRemoval },
};
