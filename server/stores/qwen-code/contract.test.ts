import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { storeContract } from '../testing/contract-suite.ts';
import type { StoreHome } from '../testing/store-home.ts';
import { qwenCode } from './adapter.ts';
import { qwenCodeBuilder } from './builder.ts';
import { backupFolder, transcriptOf } from './layout.ts';

const logOf = ({ store, workspace }: StoreHome, id: string) => transcriptOf(store.root, workspace, id);

storeContract(qwenCode, qwenCodeBuilder, {
  tearLastRecord: (place, id) => appendFileSync(logOf(place, id), '{"uuid":"a","ty'),
  addUnknownRecord: (place, id) => appendFileSync(logOf(place, id), '{"uuid":"w","type":"weather","message":7}\n'),
  loseContent: ({ store }, id) => rmSync(backupFolder(store.root, id), { recursive: true }),
  hideConversations(place) {
    const chats = dirname(logOf(place, 'any'));
    rmSync(chats, { recursive: true });
    writeFileSync(chats, '');
  },
});
