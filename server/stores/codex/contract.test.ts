import { appendFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { storeContract } from '../testing/contract-suite.ts';
import type { StoreHome } from '../testing/store-home.ts';
import { codex } from './adapter.ts';
import { codexBuilder } from './builder.ts';

function rolloutOf({ store }: StoreHome, id: string): string {
  const names = readdirSync(store.root, { recursive: true, encoding: 'utf8' });
  return join(store.root, names.find((name) => name.endsWith(`${id}.jsonl`)) ?? '');
}

storeContract(codex, codexBuilder, {
  tearLastRecord: (place, id) => appendFileSync(rolloutOf(place, id), '{"timestamp":"20'),
  addUnknownRecord: (place, id) => appendFileSync(rolloutOf(place, id), '{"type":"weather","payload":{"item":1}}\n'),
  // The workspace is the only place that has whole files.
  loseContent: (place) => rmSync(place.workspace, { recursive: true }),
  hideConversations({ store }) {
    rmSync(join(store.root, 'sessions'), { recursive: true });
    writeFileSync(join(store.root, 'sessions'), '');
  },
});
