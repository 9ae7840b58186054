import { expect, onTestFinished, test } from 'vitest';
import { composeServices } from './compose.ts';
import { markDataFolder } from './files/data-folder.ts';
import { testHome } from './testing/running-app.ts';
import { BUILT_WORKER, WorkerPool } from './workers/pool.ts';

test('a rescan asked for during start-up answers only when start-up is over', async () => {
  const { home, dataDir, record } = testHome();
  await record('claude-code', 'Cart', [{ prompt: 'Add', writes: { 'a.txt': '1\n' } }]);
  markDataFolder(dataDir);
  const failures = [];
  const services = composeServices({
    dataDir,
    machines: [{ home, variables: {}, platform: process.platform }],
    demo: false,
    keepUp: false,
    pool: new WorkerPool(BUILT_WORKER),
    now: Date.now,
    reportFailure: (error) => failures.push(error),
  });
  onTestFinished(services.close);

  const started = services.start();
  await services.rescan();
  const status = services.status();
  await started;
  expect([status, failures]).toMatchObject([{ indexing: false, sessionCount: 1 }, []]);
});
