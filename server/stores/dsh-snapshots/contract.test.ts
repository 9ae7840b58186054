import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hideConversations } from '../dsh/testing/damage.ts';
import { storeContract } from '../testing/contract-suite.ts';
import { dshSnapshots } from './adapter.ts';
import { dshSnapshotsBuilder } from './builder.ts';
import { layoutOf } from './layout.ts';

storeContract(dshSnapshots, dshSnapshotsBuilder, {
  tearLastRecord: ({ store }, id) => writeFileSync(join(layoutOf(store).sessions, id, '00003.json'), '{"v":2,"id":"0'),
  addUnknownRecord: ({ store }, id) => writeFileSync(join(layoutOf(store).sessions, id, '00003.json'), '{"v":9}'),
  loseContent: ({ store }) => rmSync(layoutOf(store).objects, { recursive: true }),
  hideConversations,
});
