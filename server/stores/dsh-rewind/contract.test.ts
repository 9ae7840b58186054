import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from 'vitest';
import { pluginBuilder } from '../dsh/log-builder.ts';
import { editJson, hideConversations } from '../dsh/testing/damage.ts';
import { storeContract } from '../testing/contract-suite.ts';
import { dshRewind } from './adapter.ts';
import { copiesRoot } from './copies.ts';
import { tableFile } from './records.ts';
import { RewindWriter } from './rewind-writer.ts';

describe.each(['copy', 'git'] as const)('with the %s provider', (provider) => {
  const builder = pluginBuilder('dsh-rewind', (home, script) => RewindWriter.start(home, script, { provider }));
  const addRecord = (root: string, record: object) =>
    editJson(tableFile(root), (table) => Object.assign(table.tables.checkpoints, { added: record }));

  storeContract(dshRewind, builder, {
    // The table is replaced whole, so a crash cannot tear it. A record that lacks fields is the nearest thing.
    tearLastRecord: ({ store }, sessionId) => addRecord(store.root, { sessionId }),
    addUnknownRecord: ({ store }, sessionId) => addRecord(store.root, { sessionId, provider: 'zfs' }),
    loseContent({ store, workspace }) {
      const folder = provider === 'git' ? join(workspace, '.git', 'objects') : copiesRoot(store);
      for (const name of readdirSync(folder)) rmSync(join(folder, name), { recursive: true });
    },
    hideConversations,
  });
});
