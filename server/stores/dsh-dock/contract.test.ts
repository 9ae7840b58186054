import { rmSync, writeFileSync } from 'node:fs';
import { hideConversations } from '../dsh/testing/damage.ts';
import { storeContract } from '../testing/contract-suite.ts';
import { dshDock } from './adapter.ts';
import { dshDockBuilder } from './builder.ts';
import { dockPaths, recordFile } from './layout.ts';

storeContract(dshDock, dshDockBuilder, {
  tearLastRecord: ({ store }, id) => writeFileSync(recordFile(store.root, id, 4), '{"version": 2, "id": "sess'),
  addUnknownRecord: ({ store }, id) => writeFileSync(recordFile(store.root, id, 4), '{"version": 9}'),
  loseContent: ({ store }) => rmSync(dockPaths(store.root).blobs, { recursive: true }),
  hideConversations,
});
