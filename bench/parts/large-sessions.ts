import { cpSync, existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { TranscriptWriter } from '../../server/stores/claude-code/transcript-writer.ts';
import { readBefore } from '../../server/stores/support/byte-range.ts';
import { listSessions } from '../../shared/api/history.ts';
import { getStatus } from '../../shared/api/status.ts';
import type { Bench } from '../bench.ts';
import { writeFlood } from '../corpus/homes.ts';
import { MeasuredServer } from '../measured-server.ts';
import { timed } from '../report.ts';
import { openSession, requestTimes } from '../requests.ts';
import type { TranscriptFile } from '../transcripts.ts';

/** Beside the new rows, the server reads the ends of the logs, its own index and our requests. */
const OTHER_READS_KB = 256;

/** Returns the number of new bytes. */
function appendTurn(home: string, file: string, { sessionId, sizeBytes }: TranscriptFile, cwd: string): number {
  const writer = new TranscriptWriter({ root: join(home, '.claude'), sessionId, cwd, read: () => null });
  const ending = readBefore(file, sizeBytes, 1 << 16).toString();
  Object.assign(writer, { file, leaf: [...ending.matchAll(/"uuid":"([\w-]+)"/g)].at(-1)?.[1], clockMs: Date.now() });
  // A writer repeats its ids, and a generated transcript has used the first ones.
  writer.hex = (length) => crypto.randomUUID().replaceAll('-', '').slice(0, length);
  writer.prompt('One more turn');
  writer.write('appended.ts', 'export {};\n');
  writer.endTurn();
  writer.flush();
  return writer.writtenBytes;
}

/** Works on a copy, since it writes to the transcript. */
export async function measureLargest(bench: Bench): Promise<void> {
  const { report } = bench;
  const corpus = await bench.corpus();
  const [largest] = corpus.transcripts;
  if (!largest) throw new Error(`${corpus.home} has no transcript.`);
  const home = bench.emptyFolder();
  const copyOf = (path: string) => join(home, relative(corpus.home, path));
  for (const path of [largest.file, join(corpus.home, '.claude', 'file-history', largest.sessionId)]) {
    if (existsSync(path)) cpSync(path, copyOf(path), { recursive: true, preserveTimestamps: true });
  }
  report.heading(`The largest session, ${Math.round(largest.sizeBytes / 1e6)} MB`);
  await MeasuredServer.run(home, bench.emptyFolder(), async (server) => {
    await server.indexed();
    const [session] = await server.api.all(listSessions);
    if (!session) throw new Error('The session is not listed.');
    const openMs = await timed(() => openSession(server.api, session.id));
    report.time('Open it and one checkpoint, unresolved', openMs, corpus.floorMs, 0.15);

    await server.settled();
    const [bytesBefore, beganMs] = [server.readBytes, server.ageMs];
    const newKb = appendTurn(home, copyOf(largest.file), largest, session.workspace ?? home) / 1000;
    const shownMs = await server.until(({ checkpointCount }) => checkpointCount > session.checkpointCount);
    report.figure('An appended turn is listed after', shownMs - beganMs, 'ms', 2000);
    const readKb = (server.readBytes - bytesBefore) / 1000;
    report.figure(
      `Read for its ${Math.round(newKb)} kB, from all files and sockets`,
      readKb,
      'kB',
      newKb + OTHER_READS_KB,
    );
  });
}

export async function measurePathological(bench: Bench): Promise<void> {
  const { report } = bench;
  const home = await bench.home('flood', writeFlood);
  const { floorMs } = await bench.corpus();
  report.heading('A million snapshot rows');
  await MeasuredServer.run(home, bench.emptyFolder(), async (server) => {
    const times = await requestTimes(server.api, async () => {
      await sleep(25);
      return (await server.api.call(getStatus)).indexing;
    });
    report.time('Cold start until `indexing` is false', server.ageMs, floorMs, 0.8);
    report.time('Slowest kind of request meanwhile, p95', Math.max(...times.values()), floorMs, 0.02);
    report.figure('Peak memory', server.peakMib, 'MiB', 300);
  });
}
