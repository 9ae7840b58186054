import { join } from 'node:path';
import { compare, rangeOver } from '../../shared/api/compare.ts';
import { getExport } from '../../shared/api/export.ts';
import { getFileHistory } from '../../shared/api/files.ts';
import { getCheckpoint, getContent, listCheckpoints } from '../../shared/api/history.ts';
import { pinSession } from '../../shared/api/pins.ts';
import { applyPlan, createPlan } from '../../shared/api/plans.ts';
import { fileKey } from '../../shared/file-key.ts';
import type { Bench } from '../bench.ts';
import { workspaceIn, writeBusy, writeHuge, writeLong, writeWide } from '../corpus/projects.ts';
import { MeasuredServer } from '../measured-server.ts';
import { timed } from '../report.ts';

async function endsOf({ api }: MeasuredServer) {
  const turns = await api.all(listCheckpoints);
  const [first, last] = [turns.at(-1), turns[0]];
  if (!first || !last) throw new Error('No turn was found.');
  return { first, last };
}

async function measureWide(bench: Bench): Promise<void> {
  async function measure(fileCount: number) {
    const home = await bench.home(`wide-${fileCount}`, (empty) => writeWide(empty, fileCount));
    return MeasuredServer.run(home, bench.emptyFolder(), async (server) => {
      await server.settled();
      const { first, last } = await endsOf(server);
      const query = rangeOver(first.id, last.id);
      const compareMs = await timed(() => server.api.call(compare, { query }));
      return { compareMs, exportMs: await timed(() => server.api.raw(getExport, { query })) };
    });
  }
  const [{ compareMs, exportMs }, larger] = [await measure(1500), await measure(6000)];
  bench.report.figure('Compare over 1,500 changed files', compareMs / 1000, 's');
  bench.report.figure('The same against the patch export', compareMs / exportMs, 'times', 3);
  bench.report.figure('The same at four times the files', larger.compareMs / compareMs, 'times', 5);
}

async function measureHuge(bench: Bench): Promise<void> {
  const home = await bench.home('huge', (empty) => writeHuge(empty, 100 * 2 ** 20));
  await MeasuredServer.run(home, bench.emptyFolder(), async (server) => {
    await server.indexed();
    const { files } = await server.api.call(getCheckpoint, { params: (await endsOf(server)).last });
    const side = files[0]?.before;
    if (side?.state !== 'present') throw new Error('The large version is not known.');
    await server.api.raw(getContent, { params: { id: side.contentId } });
    bench.report.figure('Peak memory to open and download 100 MiB', server.peakMib, 'MiB', 400);
  });
}

async function measureBusy(bench: Bench): Promise<void> {
  const home = await bench.home('busy', (empty) => writeBusy(empty, 3000));
  const { floorMs } = await bench.corpus();
  await MeasuredServer.run(home, bench.emptyFolder(), async (server) => {
    await server.indexed();
    const call = { params: { id: fileKey(join(workspaceIn(home), 'src', '0.ts')) }, query: { newest: 20 } };
    bench.report.time(
      'First rows of a file with 3,000 sessions',
      await timed(() => server.api.call(getFileHistory, call)),
      floorMs,
      0.1,
    );
    bench.report.figure(
      'All of its rows',
      (await timed(() => server.api.call(getFileHistory, { params: call.params }))) / 1000,
      's',
    );
  });
}

async function measureLong(bench: Bench): Promise<void> {
  const home = bench.emptyFolder();
  await writeLong(home, 3000);
  await MeasuredServer.run(home, bench.emptyFolder(), async (server) => {
    const { api } = server;
    await server.settled();
    const { first } = await endsOf(server);
    async function stalls<Result>(name: string, work: Promise<Result>): Promise<Result> {
      const [beganMs, longestMs] = [server.ageMs, await server.longestStallDuring(work)];
      bench.report.figure(`${name} over 3,000 turns`, (server.ageMs - beganMs) / 1000, 's');
      bench.report.figure('Its longest stall', longestMs, 'ms', 100);
      return work;
    }
    const params = await stalls(
      'Rewind preview',
      api.call(createPlan, { body: { kind: 'rewind', checkpointId: first.id } }),
    );
    await stalls('Apply', api.call(applyPlan, { params }));
    await stalls('Pin', api.call(pinSession, { params: { id: first.sessionId } }));
  });
}

export async function measureLargeWork(bench: Bench): Promise<void> {
  await bench.corpus();
  bench.report.heading('Large work');
  for (const measure of [measureWide, measureHuge, measureBusy, measureLong]) await measure(bench);
}
