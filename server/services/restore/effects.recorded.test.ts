import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listSessionCheckpoints, listSessions } from '../../../shared/api/history.ts';
import { putRoots } from '../../../shared/api/roots.ts';
import { archiveOf } from '../../testing/recordings.ts';
import { testHome } from '../../testing/running-app.ts';
import { restoring } from './testing/restoring.ts';

const RECORDING = archiveOf('claude-code-shop-2.1.358');

test('a rewind of a real session warns of psql, pnpm and git push', async () => {
  const place = testHome();
  execFileSync('tar', ['-xzf', RECORDING, '-C', place.home]);
  const app = await restoring(place);
  const pathMap = [{ from: '/home/dev', to: place.home }];
  const root = { path: join(place.home, '.claude'), source: 'claude-code', pathMap, options: {} };
  await app.api.call(putRoots, { body: { roots: [root] } });
  const main = (await app.api.all(listSessions)).find((each) => each.title === '购物车优惠码' && !each.forkedFrom);
  const turns = await app.api.all(listSessionCheckpoints, { params: { id: main.id } });

  const { effects, nextSteps, folder } = (await app.plan('rewind', 0, { checkpointId: turns[3].id })).restore;
  expect(folder).toBe(place.workspace);
  expect(effects.map(({ kind, label }) => `${kind}: ${label}`)).toEqual(
    expect.arrayContaining(['database: psql', 'dependencies: pnpm install', 'git: git push']),
  );
  expect(nextSteps).toContain('pnpm install');
});
