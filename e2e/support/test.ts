import { mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as base, expect } from 'playwright/test';
import { expectAccessible } from './accessibility.ts';
import { Dashboard } from './dashboard.ts';

export { expect, expectAccessible };

interface Fixtures {
  dashboard: Dashboard;
  /** Push a pattern for each console error that the test provokes, such as `/status of 409/`. */
  expectedErrors: RegExp[];
}

/** Each test ends by checking for console errors, CSP violations, requests to other hosts and axe findings. */
export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  expectedErrors: ({}, use) => use([]),

  dashboard: async ({ page, expectedErrors }, use, testInfo) => {
    const errors: string[] = [];
    page.on(
      'console',
      (message) => message.type() === 'error' && errors.push(`${message.text()} ${message.location().url}`),
    );
    page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
    page.on('request', (request) => {
      if (/^https?:\/\/(?!127\.0\.0\.1:)/.test(request.url())) errors.push(`Request to ${request.url()}`);
    });
    await page.addInitScript(() =>
      document.addEventListener('securitypolicyviolation', (event) =>
        console.error(`CSP violation: ${event.violatedDirective} ${event.blockedURI}`),
      ),
    );

    const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'rewindow-e2e-')));
    const dashboard = new Dashboard(page, folder);
    await use(dashboard);
    try {
      expect(errors.filter((error) => !expectedErrors.some((pattern) => pattern.test(error)))).toEqual([]);
      if (testInfo.status === 'passed') await expectAccessible(page);
    } finally {
      await dashboard.stop();
      await rm(folder, { recursive: true, force: true, maxRetries: 10 });
    }
  },
});
