import { defineConfig } from 'vitest/config';

const RECORDED = '**/*.recorded.test.ts';
const UNIT = '{server/domain,shared,web/src}/**/*.test.ts';

const common = { setupFiles: ['server/testing/setup.ts'], testTimeout: 120_000, hookTimeout: 120_000 };

const built = { ...common, globalSetup: ['server/testing/build-server.ts'] };
const recorded = { test: { ...built, name: 'recorded', include: [`server/${RECORDED}`] } };

export default defineConfig({
  test: {
    maxWorkers: '100%',
    projects: [
      { test: { ...common, name: 'unit', include: [UNIT] } },
      { test: { ...built, name: 'server', include: ['server/**/*.test.ts'], exclude: [UNIT, RECORDED] } },
      ...(process.env.REWINDOW_RECORDED ? [recorded] : []),
    ],
  },
});
