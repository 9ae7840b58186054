import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { storeContract } from '../testing/contract-suite.ts';
import { geminiCli } from './adapter.ts';
import { geminiCliBuilder } from './builder.ts';
import { appendRows, chatFileOf, historyOf, tmpOf } from './testing/store-edits.ts';

storeContract(geminiCli, geminiCliBuilder, {
  tearLastRecord: (place, id) => appendFileSync(chatFileOf(place, id), '{"id":"m","type":"us'),
  addUnknownRecord: (place, id) => appendRows(place, id, { $weather: { outlook: 'fair' } }),
  loseContent: (place) => rmSync(historyOf(place), { recursive: true }),
  hideConversations(place) {
    rmSync(join(tmpOf(place), 'chats'), { recursive: true });
    writeFileSync(join(tmpOf(place), 'chats'), '');
  },
});
