import { posix, win32 } from 'node:path';
import type { StoreAdapter } from '../store.ts';
import type { Place } from './layout.ts';
import { listSessions } from './listing.ts';
import type { Locator } from './locator.ts';
import { planRemoval } from './removal.ts';
import { resolveChange } from './resolve.ts';
import { isMidTurn } from './running.ts';
import { scanSession } from './scan.ts';
import type { Cursor } from './session-reading.ts';
import { settingsEditor } from './settings.ts';
import { backupsByFile, classifierOf } from './usage.ts';

export const claudeCode: StoreAdapter<Place, Cursor | null, Locator> = {
  info: {
    source: 'claude-code',
    label: 'Claude Code',
    agent: 'Claude Code',
    rewindHint: {
      en: 'To take the conversation back too, run /rewind in Claude Code and choose "Restore conversation".',
      zh: '如需同时回退对话，请在 Claude Code 中运行 /rewind 并选择“Restore conversation”。',
    },
    cleanupWarning: {
      en: "Claude Code's /rewind can no longer restore the code of these turns. Versions such as 2.1.150 do not say so, and still delete files created since. The conversation stays and can be resumed.",
      zh: 'Claude Code 的 /rewind 将无法再恢复这些轮次的代码。2.1.150 等版本不会给出提示，并且仍会删除此后新建的文件。对话会保留，仍可继续。',
    },
    unsupported: {},
    options: [],
  },

  locate({ home, variables, platform }) {
    const { join, resolve } = platform === 'win32' ? win32 : posix;
    return [variables.CLAUDE_CONFIG_DIR ? resolve(variables.CLAUDE_CONFIG_DIR) : join(home, '.claude')];
  },
  list: async (store, nowMs) => listSessions(store, nowMs),
  scan: async (store, entry, previous) => scanSession(store, entry, previous),

  open: async (store, entry) => ({
    async *changes(turn, wants) {
      for (const [index, path] of turn.paths.entries()) {
        const note = turn.locator.files[index];
        if (note && wants(path)) yield resolveChange({ store, entry, turn, path, note });
      }
    },
    close: async () => {},
  }),

  midTurn: async (store, entry) => (isMidTurn(store, entry) ? { by: 'log', file: store.root } : null),
  resumeCommand: (nativeId) => ['claude', '--resume', nativeId],
  usage: {
    classify: async (store) => classifierOf(store),
    backupsByFile: async (store, session) => backupsByFile(store, session),
  },
  clean: { planRemoval: async (store, request) => planRemoval(store, request) },
  settings: settingsEditor,
};
