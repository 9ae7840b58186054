import { defineConfig } from 'vitest/config';

const RECORDED = '**/*.recorded.test.ts';
const UNIT = '{server/domain,shared,web/src}/**/*.test.ts';

const common = { setupFiles: ['server/testing/setup.ts'], testTimeout: 120_000, hookTimeout: 120_000 };

// The last two run the built server.
export default defineConfig({
  test: {
    maxWorkers: '100%',
    projects: [
      { test: { ...common, name: 'unit', include: [UNIT] } },
      { test: { ...common, name: 'server', include: ['server/**/*.test.ts'], exclude: [UNIT, RECORDED] } },
      { test: { ...common, name: 'recorded', include: [`server/${RECORDED}`] } },
    ],
  },
});
