import { continuing } from '../dsh/continuing.ts';
import { AGENT, locateHome } from '../dsh/home.ts';
import { takeLockFile } from '../dsh/lock-file.ts';
import { midTurnOf } from '../dsh/mid-turn.ts';
import type { SessionLog } from '../dsh/session-log.ts';
import { replayingMovedForks } from '../dsh-log/moved-forks.ts';
import type { StoreAdapter } from '../store-adapter.ts';
import { mergeManifest } from './inventory.ts';
import { FOLDER_OPTION, layoutOf } from './layout.ts';
import { listSnapshots, type SnapshotsPlace } from './listing.ts';
import { openSnapshots } from './reader.ts';
import { planSnapshotsRemoval } from './removal.ts';
import { type SnapshotsLocator, scanSnapshots } from './scan.ts';
import { classifySnapshots, snapshotBackups } from './usage.ts';

const STALE_LOCK_MS = 30 * 60_000;

export const dshSnapshots: StoreAdapter<SnapshotsPlace, SessionLog[], SnapshotsLocator> = {
  info: {
    source: 'dsh-snapshots',
    label: 'DSH Snapshot Manager',
    agent: AGENT,
    rewindHint: {
      en: 'To take the conversation back too, roll back with dsh-snapshot-manager in DeepSeek Harness and let it fork the session.',
      zh: '如需同时回退对话，请在 DeepSeek Harness 中用 dsh-snapshot-manager 回滚，并选择分叉会话。',
    },
    cleanupWarning: {
      en: 'dsh-snapshot-manager no longer lists cleaned snapshots, and cannot roll back to them.',
      zh: '已清理的快照不会再出现在 dsh-snapshot-manager 中，也无法回滚到这些快照。',
    },
    unsupported: {},
    options: [
      {
        key: FOLDER_OPTION,
        label: { en: 'Folder of dsh-snapshot-manager, if moved', zh: 'dsh-snapshot-manager 的目录（如已更改）' },
      },
    ],
  },
  locate: locateHome,
  list: listSnapshots,
  ...replayingMovedForks({ scan: scanSnapshots, open: openSnapshots }),
  midTurn: midTurnOf,
  continuing,
  usage: { classify: classifySnapshots, backupsByFile: snapshotBackups },
  clean: { planRemoval: planSnapshotsRemoval, mergeUndo: async (_store, file) => mergeManifest(file) },
  lock: { take: (store) => takeLockFile(layoutOf(store).lock, STALE_LOCK_MS) },
};
