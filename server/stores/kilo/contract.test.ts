import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { addPart, databaseFile, gitDirOf } from '../opencode/testing/store-edits.ts';
import { storeContract } from '../testing/contract-suite.ts';
import { kilo } from './adapter.ts';
import { kiloBuilder } from './builder.ts';

storeContract(kilo, kiloBuilder, {
  tearLastRecord: (place) => addPart(place, '{"type":"step-fin'),
  addUnknownRecord: (place) => addPart(place, '{"type":"weather","outlook":"fair"}'),
  loseContent: (place) => rmSync(join(gitDirOf(place), 'objects'), { recursive: true }),
  hideConversations(place) {
    rmSync(databaseFile(place));
    mkdirSync(databaseFile(place));
  },
});
