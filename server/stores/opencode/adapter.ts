import { adapterOf } from './family.ts';
import type { Profile } from './profile.ts';

export const openCodeProfile: Profile = {
  name: 'opencode',
  label: 'OpenCode',
  databaseNames: /^opencode(?:-.+)?\.db$/,
  databaseVariable: 'OPENCODE_DB',
  newestMajor: 2,
  hasV2: true,
  storesWholeFiles: true,
  whySnapshotsStay: {
    en: 'When a turn’s snapshot is missing, OpenCode’s undo fails, or in version 1 deletes the turn’s files. So snapshots stay while their session exists. Delete the session in OpenCode first.',
    zh: '快照缺失时，OpenCode 的撤销会失败，第 1 版还会删除该轮改动过的文件，因此只要会话还在，快照就会保留。请先在 OpenCode 中删除该会话。',
  },
};

export const openCode = adapterOf(openCodeProfile);
