import { posix, win32 } from 'node:path';
import type { StoreAdapter } from '../store-adapter.ts';
import { continuing } from './continuing/continuing.ts';
import type { Place } from './layout.ts';
import { listSessions } from './listing/listing.ts';
import { midTurnOf } from './listing/running.ts';
import { openSession } from './resolving/reader.ts';
import type { Locator } from './scanning/locator.ts';
import { scanSession } from './scanning/scan.ts';
import type { Cursor } from './scanning/session-reading.ts';
import { MANAGED_OPTION, userSettingsIn } from './upkeep/expiry.ts';
import { planRemoval } from './upkeep/removal.ts';
import { settingsEditor } from './upkeep/settings.ts';
import { backupsByFile, classifierOf } from './upkeep/usage.ts';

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
      en: "Claude Code's /rewind can no longer restore the code of these turns. The conversation stays and can be resumed. Sessions of older versions are left alone, because their /rewind would still delete files.",
      zh: 'Claude Code 的 /rewind 将无法再恢复这些轮次的代码。对话会保留，仍可继续。旧版本的会话不会被清理，因为它们的 /rewind 仍会删除文件。',
    },
    unsupported: {},
    options: [
      {
        key: MANAGED_OPTION,
        label: { en: 'Folder of Claude Code’s managed settings', zh: 'Claude Code 托管设置所在的目录' },
      },
    ],
  },

  locate({ home, variables, platform }) {
    const { join, resolve } = platform === 'win32' ? win32 : posix;
    return [variables.CLAUDE_CONFIG_DIR ? resolve(variables.CLAUDE_CONFIG_DIR) : join(home, '.claude')];
  },
  list: async (store, nowMs) => listSessions(store, nowMs),
  scan: async (store, entry, previous) => scanSession(store, entry, previous),

  open: async (store, entry) => openSession(store, entry),

  midTurn: async (store, entry, nowMs) => midTurnOf(store, entry, nowMs),
  resumeCommand: (nativeId) => ['claude', '--resume', nativeId],
  usage: {
    classify: async (store) => classifierOf(store),
    backupsByFile: async (store, session) => backupsByFile(store, session),
  },
  clean: { planRemoval: async (store, request) => planRemoval(store, request) },
  settings: settingsEditor,
  continuing,
  hooks: {
    protocol: {
      events: { UserPromptSubmit: 'start', Stop: 'end', SessionEnd: 'close' },
      transcriptDepth: 3,
      companions: ['{session}'],
      backgroundField: 'background_tasks',
    },
    settingsFile: userSettingsIn,
    timeoutUnitMs: 1000,
    windowsShell: 'sh',
  },
};
