import { spawnSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { packageFile } from '../server/package-files.ts';

// Kills the server at seeded moments of indexing, pinning, cleanup, restore and undo, and checks the next start.
//   npm run check:crashes -- [--rounds 120] [--seed 1]

const { values } = parseArgs({
  options: { rounds: { type: 'string', default: '120' }, seed: { type: 'string', default: '1' } },
});
const { status } = spawnSync(
  process.execPath,
  [packageFile('node_modules/vitest/vitest.mjs'), 'run', 'server/services/operations/crashes.test.ts'],
  { stdio: 'inherit', env: { ...process.env, CRASH_ROUNDS: values.rounds, CRASH_SEED: values.seed } },
);
process.exitCode = status ?? 1;
