import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { storeContract } from '../testing/contract-suite.ts';
import { openCode } from './adapter.ts';
import { openCodeBuilder } from './builder.ts';
import { addPart, databaseFile, gitDirOf } from './testing/store-edits.ts';

storeContract(openCode, openCodeBuilder, {
  tearLastRecord: (place) => addPart(place, '{"type":"step-fin'),
  addUnknownRecord: (place) => addPart(place, '{"type":"weather","outlook":"fair"}'),
  loseContent: (place) => rmSync(join(gitDirOf(place), 'objects'), { recursive: true }),
  hideConversations(place) {
    rmSync(databaseFile(place));
    mkdirSync(databaseFile(place));
  },
});
