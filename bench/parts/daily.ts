import { join } from 'node:path';
import type { ApiClient } from '../../server/cli/api-client.ts';
import { workspaceIdOf } from '../../server/domain/ids.ts';
import { getBlame } from '../../shared/api/files.ts';
import { search } from '../../shared/api/search.ts';
import { getReview } from '../../shared/api/workspace.ts';
import type { Bench } from '../bench.ts';
import { workspaceIn, writeDay, writeVersions } from '../corpus/projects.ts';
import { MeasuredServer } from '../measured-server.ts';
import { timed } from '../report.ts';

interface Question {
  name: string;
  home: string;
  write(home: string, size: number): Promise<void>;
  size: number;
  /** As a share of P. */
  limit: number;
  ask(api: ApiClient, workspace: string): Promise<unknown>;
}

const QUESTIONS: Question[] = [
  {
    ...{
      name: 'Blame of 2,000 lines with 200 versions',
      home: 'versions',
      write: writeVersions,
      size: 200,
      limit: 0.15,
    },
    ask: (api, workspace) => api.call(getBlame, { query: { path: join(workspace, 'long.ts') } }),
  },
  {
    ...{ name: 'First hits of a search in changes', home: 'day', write: writeDay, size: 100, limit: 0.05 },
    ask: (api, workspace) =>
      api.call(search, { query: { q: 'step 99', in: 'changes', withinMs: 50, workspaceId: workspaceIdOf(workspace) } }),
  },
  {
    ...{ name: 'Review of 100 turns', home: 'day', write: writeDay, size: 100, limit: 0.1 },
    ask: (api, workspace) => api.call(getReview, { params: { id: workspaceIdOf(workspace) }, query: { since: 0 } }),
  },
];

/** Each is the first request to a server that has finished its work in idle time. */
export async function measureDaily(bench: Bench): Promise<void> {
  const { floorMs } = await bench.corpus();
  bench.report.heading('Daily questions');
  for (const { name, write, size, limit, ask, ...question } of QUESTIONS) {
    async function measure(count: number): Promise<number> {
      const home = await bench.home(`${question.home}-${count}`, (empty) => write(empty, count));
      return MeasuredServer.run(home, bench.emptyFolder(), async (server) => {
        await server.settled();
        return timed(() => ask(server.api, workspaceIn(home)));
      });
    }
    const ms = await measure(size);
    bench.report.time(name, ms, floorMs, limit);
    bench.report.figure('The same at ten times the size', (await measure(10 * size)) / ms, 'times', 12);
  }
}
