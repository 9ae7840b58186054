import { posix, win32 } from 'node:path';
import type { StoreAdapter } from '../store-adapter.ts';
import { continuingOf } from './continuing.ts';
import { listSessions, type Place } from './inventory.ts';
import type { Profile } from './profile.ts';
import { TurnReader } from './reader.ts';
import { planRemoval } from './removal.ts';
import { type Cursor, midTurnOf, scanSession } from './scan.ts';
import type { Locator } from './turn-draft.ts';
import { backupsByFile, classify } from './usage.ts';

/** The adapter for OpenCode, or for an agent that is built on it. */
export function adapterOf(profile: Profile): StoreAdapter<Place, Cursor, Locator> {
  const { name, label, databaseVariable, whySnapshotsStay } = profile;
  return {
    info: {
      source: name,
      label,
      agent: label,
      rewindHint: {
        en: `In ${label}, /undo takes back the last turn and its files, and /redo brings it back.`,
        zh: `在 ${label} 中，/undo 会撤销上一轮对话及其文件改动，/redo 可以恢复。`,
      },
      cleanupWarning: {
        en: `Only data that no session uses is taken, so ${label}’s own undo loses nothing.`,
        zh: `只清理没有会话使用的数据，${label} 自带的撤销不受影响。`,
      },
      unsupported: { sessionCleanup: whySnapshotsStay, retention: whySnapshotsStay },
      options: [
        {
          key: 'database',
          label: { en: `Sessions database (${databaseVariable})`, zh: `会话数据库（${databaseVariable}）` },
        },
      ],
    },
    // They follow the XDG layout on macOS and Windows too.
    locate({ home, variables, platform }) {
      const { join } = platform === 'win32' ? win32 : posix;
      return [join(variables.XDG_DATA_HOME || join(home, '.local', 'share'), name)];
    },
    defaultOptions: ({ variables: { [databaseVariable]: database } }): Record<string, string> =>
      database && database !== ':memory:' ? { database } : {},
    list: (store, nowMs) => listSessions(profile, store, nowMs),
    scan: (store, entry, previous) => scanSession(profile, store, entry, previous),
    open: async (store, entry) => new TurnReader(profile, store, entry),
    midTurn: midTurnOf,
    resumeCommand: (nativeId) => [name, '--session', nativeId],
    usage: { classify: (store) => classify(profile, store), backupsByFile },
    clean: { planRemoval: (store, request) => planRemoval(profile, store, request) },
    continuing: continuingOf(profile),
  };
}
