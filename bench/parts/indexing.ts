import { execFile } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { packageFile } from '../../server/package-files.ts';
import { PASSES } from '../../server/services/upkeep.ts';
import { listSessions } from '../../shared/api/history.ts';
import { getStatus } from '../../shared/api/status.ts';
import type { Bench, Corpus } from '../bench.ts';
import { MeasuredServer } from '../measured-server.ts';
import { percentile, timed } from '../report.ts';
import { openSession, requestTimes, steadyRequestTimes } from '../requests.ts';

const OPENED_SESSIONS = 60;
/** The longest pause between two periodic passes over the stores, so that the figure includes one. */
const IDLE_MS = PASSES.maxRestMs;

function newestListed(server: MeasuredServer, { transcripts }: Corpus): Promise<number> {
  const newest = transcripts.reduce((a, b) => (b.modifiedAtMs > a.modifiedAtMs ? b : a));
  return server.until(async ({ indexing, sessionCount }) => {
    if (!indexing || sessionCount === 0) return !indexing;
    const { items } = await server.api.call(listSessions, { query: { limit: 10 } });
    return items.some(({ nativeId }) => nativeId === newest.sessionId);
  });
}

export async function measureStart(bench: Bench): Promise<void> {
  const { report } = bench;
  const corpus = await bench.corpus();
  const { home, floorMs } = corpus;
  const dataDir = bench.emptyFolder();
  report.heading('Start');
  await MeasuredServer.run(home, dataDir, async (server) => {
    report.time('Cold start until the newest sessions are listed', await newestListed(server, corpus), floorMs, 0.3);
    report.time('Cold start until `indexing` is false', await server.indexed(), floorMs, 0.9);
    report.figure('CPU time until then', server.cpuMs / 1000, 's');
    report.figure('Peak memory until then', server.peakMib, 'MiB', 300);
    const { checkpointCount, problemCount } = await server.api.call(getStatus);
    report.figure('Checkpoints', checkpointCount, '');
    report.figure('Problems', problemCount, '', 0);
  });
  await MeasuredServer.run(home, dataDir, async (server) => {
    report.time('Restart with nothing changed', await server.indexed(), floorMs, 0.2);
    report.figure('CPU time of the restart', server.cpuMs / 1000, 's');
  });
  const list = [packageFile('dist/server/cli/main.js'), 'list', '--home', home, '--data-dir', dataDir];
  report.time(
    '`rewindow list` with no server',
    await timed(() => promisify(execFile)(process.execPath, list)),
    floorMs,
    0.15,
  );
}

/** Resolving in idle time begins with the newest sessions, so the older half is still untouched. */
async function openTimes({ api }: MeasuredServer): Promise<number[]> {
  const sessions = await api.all(listSessions, { query: { state: 'live' } });
  const times: number[] = [];
  for (const { id } of sessions.slice(sessions.length / 2).slice(-OPENED_SESSIONS)) {
    times.push(await timed(() => openSession(api, id)));
  }
  return times;
}

export async function measureUse(bench: Bench): Promise<void> {
  const { report } = bench;
  const { home, floorMs, sizeBytes, transcripts } = await bench.corpus();
  const dataDir = bench.emptyFolder();
  report.heading('In use');
  await MeasuredServer.run(home, dataDir, async (server) => {
    const isIndexing = () => sleep(50).then(async () => (await server.api.call(getStatus)).indexing);
    for (const [name, ms] of await requestTimes(server.api, isIndexing)) {
      report.time(`${name} while indexing, p95`, ms, floorMs, 0.02);
    }
    const openMs = percentile(await openTimes(server), 0.95);
    report.time('Open an unresolved session and one checkpoint, p95', openMs, floorMs, 0.03);
    report.figure('Start until every turn is resolved', (await server.settled()) / 1000, 's');
    report.figure('CPU time until then', server.cpuMs / 1000, 's');
    for (const [name, ms] of await steadyRequestTimes(server.api)) report.time(`${name}, p95`, ms, floorMs, 0.005);

    await sleep(5000);
    const cpuMs = server.cpuMs;
    await sleep(IDLE_MS);
    report.figure('Idle, share of a core', (100 * (server.cpuMs - cpuMs)) / IDLE_MS, '%', 1);
    const folderCount = new Set(transcripts.map(({ file }) => join(file, '..'))).size;
    // Beside the project folders: their parent, and the home folder, where other agents' stores would appear.
    report.figure('Watchers', server.watchCount, '', folderCount + 2);
    report.figure('Peak memory over all of this', server.peakMib, 'MiB', 300);
  });
  const indexFiles = readdirSync(dataDir).filter((name) => name.startsWith('index.db'));
  const indexBytes = indexFiles.reduce((sum, name) => sum + statSync(join(dataDir, name)).size, 0);
  report.figure('Resolved index, share of the transcripts', (100 * indexBytes) / sizeBytes, '%', 6);
}
