import type { ApiClient } from '../server/cli/api-client.ts';
import { getCheckpoint, getSession, listSessionCheckpoints, listSessions } from '../shared/api/history.ts';
import { search } from '../shared/api/search.ts';
import { getStorage } from '../shared/api/storage.ts';
import { percentile, timed } from './report.ts';

/** From words that are in most prompts to one that is in none, with a path and a word too short for the index. */
const SEARCHES = ['the', 'refactor', 'cache timeout', 'src/', 'ts', 'migration schema', 'qqqxx', 'checkout'];

const REQUESTS = {
  'Session page': (api: ApiClient) => api.call(listSessions),
  Search: (api: ApiClient, round: number) => api.call(search, { query: { q: SEARCHES[round % SEARCHES.length] } }),
  'Storage summary': (api: ApiClient) => api.call(getStorage),
};

/** Asks for each in turn until `goOn` says to stop, and gives the 95th percentile of each. */
export async function requestTimes(api: ApiClient, goOn: (round: number) => boolean | Promise<boolean>) {
  const samples = new Map(Object.keys(REQUESTS).map((name): [string, number[]] => [name, []]));
  for (let round = 0; await goOn(round); round++) {
    for (const [name, send] of Object.entries(REQUESTS)) samples.get(name)?.push(await timed(() => send(api, round)));
  }
  return new Map([...samples].map(([name, times]) => [name, percentile(times, 0.95)]));
}

export const steadyRequestTimes = (api: ApiClient) => requestTimes(api, (round) => round < 200);

/** What the dashboard asks for to show a session's timeline and its newest change. */
export async function openSession(api: ApiClient, id: string): Promise<void> {
  const params = { id };
  const [turns] = await Promise.all([api.all(listSessionCheckpoints, { params }), api.call(getSession, { params })]);
  const turn = turns.findLast(({ fileCount }) => fileCount > 0) ?? turns.at(-1);
  if (turn) await api.call(getCheckpoint, { params: { id: turn.id } });
}
