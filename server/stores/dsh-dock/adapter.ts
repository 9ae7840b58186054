import { continuing } from '../dsh/continuing.ts';
import { AGENT, locateHome } from '../dsh/home.ts';
import { dropOrphanedLock, takeLockFile } from '../dsh/lock-file.ts';
import { midTurnOf } from '../dsh/mid-turn.ts';
import type { SessionLog } from '../dsh/session-log.ts';
import type { LogPlace } from '../dsh/sessions.ts';
import { replayingMovedForks } from '../dsh-log/moved-forks.ts';
import type { StoreAdapter } from '../store-adapter.ts';
import { dockSettings } from './config.ts';
import { dockPaths } from './layout.ts';
import { listDock } from './listing.ts';
import { openDock } from './reader.ts';
import { dockRecords } from './record-writer.ts';
import { planDockRemoval } from './removal.ts';
import { type DockLocator, scanDock } from './scan.ts';
import { classifyDock, dockBackups } from './usage.ts';

const STALE_LOCK_MS = 120_000;

export const dshDock: StoreAdapter<LogPlace, SessionLog[], DockLocator> = {
  info: {
    source: 'dsh-dock',
    label: 'DSH Checkpoint Dock',
    agent: AGENT,
    rewindHint: {
      en: 'The dock restores files only. To take the conversation back, fork the session from an earlier turn in DeepSeek Harness.',
      zh: '检查点面板只恢复文件。如需回退对话，请在 DeepSeek Harness 中从较早的一轮分叉会话。',
    },
    cleanupWarning: {
      en: 'The dock still lists cleaned turns, but can no longer show, undo or redo them, or revert past them.',
      zh: '已清理的轮次仍会列在检查点面板中，但无法再查看、撤销、重做，也无法回退到它们之前。',
    },
    unsupported: {},
    options: [],
  },
  locate: locateHome,
  list: listDock,
  ...replayingMovedForks({ scan: scanDock, open: openDock }),
  midTurn: midTurnOf,
  continuing,
  restoreRules: { inOrder: true, wholeTurns: true, yieldsToOtherSessions: true },
  usage: { classify: classifyDock, backupsByFile: dockBackups },
  clean: { planRemoval: planDockRemoval },
  lock: {
    take: ({ root }) => takeLockFile(dockPaths(root).lock, STALE_LOCK_MS),
    // The plugin's own locks name no host, so this finds only ours.
    dropAfterCrash: ({ root }) => dropOrphanedLock(dockPaths(root).lock),
  },
  records: dockRecords,
  settings: dockSettings,
};
