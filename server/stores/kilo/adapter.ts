import { adapterOf } from '../opencode/family.ts';

export const kilo = adapterOf({
  name: 'kilo',
  label: 'Kilo',
  // Another release channel goes on using a database that it made under OpenCode's name.
  databaseNames: /^(?:kilo(?:-.+)?|opencode-.+)\.db$/,
  databaseVariable: 'KILO_DB',
  newestMajor: 7,
  holdsStoresOpen: true,
  ownTools: [
    'board_post',
    'board_read',
    'cron_list',
    'goal',
    'goal_report',
    'kilo_local_recall',
    'kilo_memory_recall',
    'suggest',
  ],
  whySnapshotsStay: {
    en: 'Kilo keeps the snapshots of all sessions of a folder in one store, and drops them itself after a week. To free the store sooner, delete those sessions in Kilo first.',
    zh: 'Kilo 把同一目录下所有会话的快照存放在一个存储中，并在一周后自行删除。如需提前释放该存储，请先在 Kilo 中删除这些会话。',
  },
});
