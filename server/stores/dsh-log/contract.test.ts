import { appendFileSync } from 'node:fs';
import { hideConversations, logOf, rewriteLog } from '../dsh/testing/damage.ts';
import { storedFrame } from '../support/zstd.ts';
import { storeContract } from '../testing/contract-suite.ts';
import { dshLog } from './adapter.ts';
import { dshLogBuilder } from './builder.ts';

const frame = storedFrame(Buffer.from('{"type":"weather/report","seq":99,"data":{}}\n'));

storeContract(dshLog, dshLogBuilder, {
  tearLastRecord: (place, id) => appendFileSync(logOf(place, id), frame.subarray(0, 20)),
  addUnknownRecord: (place, id) => appendFileSync(logOf(place, id), frame),
  loseContent: (place, id) => rewriteLog(logOf(place, id), ({ data }) => delete data?.meta),
  hideConversations,
});
