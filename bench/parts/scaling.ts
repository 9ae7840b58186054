import { spawnSync } from 'node:child_process';
import { listSessions } from '../../shared/api/history.ts';
import { applyPlan, createPlan } from '../../shared/api/plans.ts';
import { getStatus } from '../../shared/api/status.ts';
import type { Bench } from '../bench.ts';
import { writeDeletedSessions, writeStore } from '../corpus/homes.ts';
import { MeasuredServer } from '../measured-server.ts';
import { timed } from '../report.ts';
import { steadyRequestTimes } from '../requests.ts';
import { floorMsOf, transcriptsOf } from '../transcripts.ts';

/** Four times the data takes 4 times as long if the work is linear, and 16 if it is quadratic. */
const LINEAR_LIMIT = 5;

export async function measureTenfold(bench: Bench): Promise<void> {
  const { report } = bench;
  const { sessionCount } = bench.options;
  async function measure(count: number) {
    const home = await bench.generatedCorpus(count);
    const floorMs = floorMsOf(transcriptsOf(home));
    return MeasuredServer.run(home, bench.emptyFolder(), async (server) => {
      const coldMs = await server.indexed();
      await server.settled();
      return { floorMs, coldMs, times: await steadyRequestTimes(server.api), peakMib: server.peakMib };
    });
  }
  const [small, large] = [await measure(sessionCount), await measure(10 * sessionCount)];
  report.heading(`${10 * sessionCount} sessions against ${sessionCount}`);
  report.figure('Parsing every line', large.floorMs / small.floorMs, 'times');
  report.figure('Cold start', large.coldMs / 1000, 's');
  report.figure('Cold start, against the smaller', large.coldMs / small.coldMs, 'times', 12);
  report.figure('Peak memory', large.peakMib, 'MiB', 400);
  for (const [name, ms] of large.times) {
    report.figure(`${name}, p95`, ms, 'ms');
    report.figure(`${name}, against the smaller`, ms / (small.times.get(name) ?? 0), 'times', 3);
  }
}

/** Measures at a quarter of the size and at the full size. */
async function measureGrowth(
  { report }: Bench,
  title: string,
  size: number,
  measure: (size: number) => Promise<Record<string, number>>,
): Promise<void> {
  const [quarter, full] = [await measure(size / 4), await measure(size)];
  report.heading(title);
  for (const [name, ms] of Object.entries(full)) {
    report.figure(name, ms, 'ms');
    report.figure(`${name}, against a quarter of the size`, ms / (quarter[name] ?? 0), 'times', LINEAR_LIMIT);
  }
}

export function measureStore(bench: Bench, source: string, turnCount: number): Promise<void> {
  return measureGrowth(bench, `${source}, ${turnCount} turns`, turnCount, async (size) => {
    const home = await bench.home(`${source}-${size}`, (empty) => writeStore(empty, source, size));
    const dataDir = bench.emptyFolder();
    const cold = await MeasuredServer.run(home, dataDir, async (server) => {
      const listeningMs = server.ageMs;
      const indexedMs = await server.indexed();
      const { checkpointCount } = await server.api.call(getStatus);
      if (checkpointCount !== size) throw new Error(`${checkpointCount} of ${size} turns were found.`);
      const indexing = { Indexing: indexedMs - listeningMs, 'CPU time of indexing': server.cpuMs };
      return { ...indexing, 'Resolving every turn': (await server.settled()) - indexedMs };
    });
    return { ...cold, Restart: await MeasuredServer.run(home, dataDir, (server) => server.indexed()) };
  });
}

export function measureCleanup(bench: Bench, sessionCount: number): Promise<void> {
  return measureGrowth(bench, `Cleanup of ${sessionCount} deleted sessions`, sessionCount, (size) => {
    const home = bench.emptyFolder();
    writeDeletedSessions(home, size);
    // A file still waiting to be written is far cheaper to delete, which would flatter the shorter run.
    spawnSync('sync');
    return MeasuredServer.run(home, bench.emptyFolder(), async (server) => {
      const { api } = server;
      await server.settled();
      let id = '';
      const Preview = await timed(async () => ({ id } = await api.call(createPlan, { body: { kind: 'cleanup' } })));
      const Apply = await timed(() => api.call(applyPlan, { params: { id } }));
      const left = await api.all(listSessions);
      if (left.length > 0) throw new Error(`The cleanup left ${left.length} of ${size} sessions.`);
      const emptying = await timed(async () => {
        const plan = await api.call(createPlan, { body: { kind: 'empty-trash' } });
        await api.call(applyPlan, { params: { id: plan.id } });
      });
      return { Preview, Apply, 'Emptying the trash': emptying };
    });
  });
}
