import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{server,shared,web}/**/*.test.ts'],
    setupFiles: ['server/testing/setup.ts'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
