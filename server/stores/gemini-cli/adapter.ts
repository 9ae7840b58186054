import { posix, win32 } from 'node:path';
import type { StoreAdapter } from '../store-adapter.ts';
import { writeImportFile } from './import-file.ts';
import { listSessions, type Place } from './listing.ts';
import type { Locator } from './locator.ts';
import { passagesOf } from './passages.ts';
import { TurnReader } from './reader.ts';
import { ONE_HISTORY, planRemoval } from './removal.ts';
import { type Cursor, midTurnOf, scanSession } from './scan.ts';
import { SYSTEM_DEFAULTS_OPTION, SYSTEM_OPTION, settingsEditor, settingsFileOf } from './settings.ts';
import { backupsByFile, classify } from './usage.ts';

export const geminiCli: StoreAdapter<Place, Cursor, Locator> = {
  info: {
    source: 'gemini-cli',
    label: 'Gemini CLI',
    agent: 'Gemini CLI',
    rewindHint: {
      en: 'To take the conversation back too, run /rewind in Gemini CLI and choose "Rewind conversation".',
      zh: '如需同时回退对话，请在 Gemini CLI 中运行 /rewind 并选择“Rewind conversation”。',
    },
    cleanupWarning: {
      en: 'The snapshots of the whole workspace go, and with them Gemini CLI’s /restore points. Chats and their diffs stay. Quit Gemini CLI in that workspace first, or it takes no more snapshots until it is restarted.',
      zh: '整个工作区的快照都会被清理，Gemini CLI 的 /restore 还原点也随之失效。对话及其差异会保留。请先退出该工作区中的 Gemini CLI，否则它在重启前不会再创建快照。',
    },
    unsupported: { retention: ONE_HISTORY },
    options: [
      { key: SYSTEM_OPTION, label: { en: 'Gemini CLI’s system settings file', zh: 'Gemini CLI 的系统设置文件' } },
      {
        key: SYSTEM_DEFAULTS_OPTION,
        label: { en: 'Gemini CLI’s system defaults file', zh: 'Gemini CLI 的系统默认值文件' },
      },
    ],
  },
  locate({ home, variables, platform }) {
    const { join } = platform === 'win32' ? win32 : posix;
    const base = variables.GEMINI_CLI_HOME || home;
    // The macOS sandbox has a root of its own.
    return [join(base, '.gemini'), ...(platform === 'darwin' ? [join(base, '.cache', '.gemini')] : [])];
  },
  defaultOptions: ({
    variables: { GEMINI_CLI_SYSTEM_SETTINGS_PATH: system, GEMINI_CLI_SYSTEM_DEFAULTS_PATH: defaults },
  }) => ({
    ...(system && { [SYSTEM_OPTION]: system }),
    ...(defaults && { [SYSTEM_DEFAULTS_OPTION]: defaults }),
  }),
  list: listSessions,
  scan: (_store, entry, previous) => scanSession(entry, previous?.cursor),
  open: async (store, entry) => new TurnReader(store, entry),
  midTurn: async (_store, entry, nowMs) => midTurnOf(entry, nowMs),
  resumeCommand: (nativeId) => ['gemini', '--resume', nativeId],
  usage: { classify, backupsByFile },
  clean: { planRemoval },
  settings: settingsEditor,
  continuing: {
    start: ['gemini'],
    read: async (_store, { place }, turns) =>
      passagesOf(
        place.chats,
        turns.map(({ nativeId }) => nativeId),
      ),
    write: writeImportFile,
  },
  hooks: {
    protocol: {
      events: { BeforeAgent: 'start', AfterAgent: 'end', SessionEnd: 'close' },
      transcriptDepth: 4,
      companions: ['{session}', '../.project_root'],
    },
    settingsFile: settingsFileOf,
    timeoutUnitMs: 1,
    windowsShell: 'powershell',
  },
};
