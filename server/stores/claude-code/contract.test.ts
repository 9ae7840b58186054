import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { storeContract } from '../testing/contract-suite.ts';
import type { StoreHome } from '../testing/store-home.ts';
import { claudeCode } from './adapter.ts';
import { claudeCodeBuilder } from './builder.ts';
import { backupFolder, slugOf } from './layout.ts';

function append({ store, workspace }: StoreHome, sessionId: string, text: string) {
  appendFileSync(join(store.root, 'projects', slugOf(workspace), `${sessionId}.jsonl`), text);
}

storeContract(claudeCode, claudeCodeBuilder, {
  tearLastRecord: (place, id) => append(place, id, '{"parentUuid":null,"type":"user","message":{"ro'),
  addUnknownRecord: (place, id) => append(place, id, '{"type":"weather","outlook":"fair"}\n'),
  loseContent: ({ store }, id) => rmSync(backupFolder(store.root, id), { recursive: true }),
  hideConversations({ store }) {
    rmSync(join(store.root, 'projects'), { recursive: true });
    writeFileSync(join(store.root, 'projects'), '');
  },
});
