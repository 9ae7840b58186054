import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { storeContract } from '../testing/contract-suite.ts';
import type { StoreHome } from '../testing/store-home.ts';
import { cline } from './adapter.ts';
import { clineBuilder } from './builder.ts';
import { messagesFileIn } from './manifest.ts';

/** Puts text where the list of messages ends. */
function endMessagesWith({ store }: StoreHome, id: string, ending: string): void {
  const file = messagesFileIn(join(store.root, 'sessions', id));
  writeFileSync(file, readFileSync(file, 'utf8').replace(/\]\s*\}$/, ending));
}

storeContract(cline, clineBuilder, {
  tearLastRecord: (place, id) => endMessagesWith(place, id, ',{"id":"m","role":"us'),
  addUnknownRecord: (place, id) => endMessagesWith(place, id, ',{"role":"weather","content":[{"type":"fair"}]}]}'),
  loseContent: ({ workspace }) => rmSync(join(workspace, '.git'), { recursive: true }),
  hideConversations({ store }) {
    rmSync(join(store.root, 'sessions'), { recursive: true });
    writeFileSync(join(store.root, 'sessions'), '');
  },
});
