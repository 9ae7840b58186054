import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { storeContract } from '../../testing/contract-suite.ts';
import { MINUTE_MS, START_MS } from '../../testing/store-home.ts';
import { openCode } from '../adapter.ts';
import { databaseFile, gitDirOf, runSql } from '../testing/store-edits.ts';
import { addRows, v2Builder } from '../testing/v2-store.ts';

const LATER_MS = START_MS + 9 * MINUTE_MS;

storeContract(openCode, v2Builder, {
  tearLastRecord(place, nativeId) {
    const [id] = addRows(place.home, nativeId, LATER_MS, { type: 'assistant' });
    runSql(place, `update session_message set data = '{"snapsh' where id = ?`, id);
  },
  addUnknownRecord: (place, nativeId) => void addRows(place.home, nativeId, LATER_MS, { type: 'weather' }),
  loseContent: (place) => rmSync(join(gitDirOf(place), 'objects'), { recursive: true }),
  hideConversations(place) {
    rmSync(databaseFile(place));
    mkdirSync(databaseFile(place));
  },
});
