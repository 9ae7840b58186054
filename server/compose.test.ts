import { mkdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { composeServices } from './compose.ts';
import { statusOf } from './services/status.ts';
import { testHome } from './testing/running-app.ts';
import { BUILT_WORKER, WorkerPool } from './workers/pool.ts';

test('a rescan asked for during start-up answers only when start-up is over', async () => {
  const { home, dataDir, record } = testHome();
  await record('claude-code', 'Cart', [{ prompt: 'Add', writes: { 'a.txt': '1\n' } }]);
  mkdirSync(dataDir);
  const failures = [];
  const services = composeServices({
    dataDir,
    machines: [{ home, variables: {}, platform: process.platform }],
    demo: false,
    pool: new WorkerPool(BUILT_WORKER),
    now: Date.now,
    reportFailure: (error) => failures.push(error),
  });
  onTestFinished(services.close);

  const started = services.start({ keepUp: false });
  await services.rescan();
  const status = statusOf(services.core);
  await started;
  expect([status, failures]).toMatchObject([{ indexing: false, sessionCount: 1 }, []]);
});
