import { defineConfig } from 'playwright/test';
import which from 'which';

// Left undefined, Playwright uses the Chromium that it downloads itself.
const executablePath = ['chromium', 'chromium-browser', 'google-chrome']
  .map((name) => which.sync(name, { nothrow: true }))
  .find((path) => path !== null);

export default defineConfig({
  testDir: 'e2e',
  timeout: 180_000,
  expect: { timeout: 30_000 },
  workers: 1,
  reporter: 'list',
  use: {
    viewport: { width: 1440, height: 900 },
    locale: 'en-US',
    actionTimeout: 30_000,
    launchOptions: { executablePath },
    screenshot: 'only-on-failure',
  },
});
