import { posix, win32 } from 'node:path';
import type { StoreAdapter } from '../store.ts';
import { writeImportFile } from './import-file.ts';
import { listSessions, type Place } from './inventory.ts';
import { readPassages } from './passages.ts';
import { TurnReader } from './reader.ts';
import { planRemoval, UNDO_WOULD_DELETE } from './removal.ts';
import { type Cursor, midTurnOf, scanSession } from './scan.ts';
import type { Locator } from './turn-draft.ts';
import { backupsByFile, classify } from './usage.ts';

export const openCode: StoreAdapter<Place, Cursor, Locator> = {
  info: {
    source: 'opencode',
    label: 'OpenCode',
    agent: 'OpenCode',
    rewindHint: {
      en: 'In OpenCode, /undo takes back the last turn and its files, and /redo brings it back.',
      zh: '在 OpenCode 中，/undo 会撤销上一轮对话及其文件改动，/redo 可以恢复。',
    },
    cleanupWarning: {
      en: 'Only data that no session uses is taken, so OpenCode’s own undo loses nothing.',
      zh: '只清理没有会话使用的数据，OpenCode 自带的撤销不受影响。',
    },
    unsupported: { sessionCleanup: UNDO_WOULD_DELETE, retention: UNDO_WOULD_DELETE },
    options: [{ key: 'database', label: { en: 'Sessions database (OPENCODE_DB)', zh: '会话数据库（OPENCODE_DB）' } }],
  },
  // OpenCode follows the XDG layout on macOS and Windows too.
  locate({ home, variables, platform }) {
    const { join } = platform === 'win32' ? win32 : posix;
    return [join(variables.XDG_DATA_HOME || join(home, '.local', 'share'), 'opencode')];
  },
  defaultOptions: ({ variables: { OPENCODE_DB: database } }): Record<string, string> =>
    database && database !== ':memory:' ? { database } : {},
  list: listSessions,
  scan: scanSession,
  open: async (store, entry) => new TurnReader(store, entry),
  midTurn: midTurnOf,
  resumeCommand: (nativeId) => ['opencode', '--session', nativeId],
  usage: { classify, backupsByFile },
  clean: { planRemoval },
  continuing: { start: ['opencode'], read: readPassages, write: writeImportFile },
};
