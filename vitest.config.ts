import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{server,shared,web}/**/*.test.ts'],
    globalSetup: ['server/testing/build-server.ts'],
    maxWorkers: '100%',
    setupFiles: ['server/testing/setup.ts'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
