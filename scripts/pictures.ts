// `npm run pictures`: takes the manual's pictures from the demo of the built command.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium, type Page } from 'playwright';
import { startServer } from '../e2e/support/running-server.ts';
import config from '../playwright.config.ts';
import { ApiClient } from '../server/cli/api-client.ts';
import { packageFile } from '../server/package-files.ts';
import { listCheckpoints } from '../shared/api/history.ts';
import { pinCheckpoint } from '../shared/api/pins.ts';
import { rescan } from '../shared/api/status.ts';

interface Picture {
  path: string;
  locale?: string;
  /** What shows once the screen is whole. */
  shows?: string;
  act?(page: Page): Promise<unknown>;
}

const CODE = '.view-line';
const SETTLE_MS = 2000;

const fromMenu = (name: string) => async (page: Page) => {
  await page.getByRole('button', { name: 'Restore', exact: true }).click();
  await page.getByRole('menuitem', { name }).click();
  await page.getByRole('dialog').waitFor();
};

async function picturesOf(api: ApiClient): Promise<Record<string, Picture>> {
  await api.call(rescan);
  const turns = await api.all(listCheckpoints);
  const idOf = (start: string): string => turns.find(({ prompt }) => prompt.startsWith(start))?.id ?? start;
  await api.call(pinCheckpoint, { params: { id: idOf('Add discount codes') }, body: { name: 'Discounts work' } });
  const retry = idOf('No new services');
  return {
    history: { path: '/', shows: CODE },
    'history.zh-CN': { path: '/', shows: CODE, locale: 'zh-CN' },
    workspace: { path: '/workspace?span=commit', shows: CODE },
    blame: { path: '/files?q=shop/src/catalog.ts&view=blame', shows: CODE },
    search: { path: '/search?q=cache&in=changes', shows: 'main mark' },
    restore: { path: `/checkpoints/${idOf('Let codes expire')}`, shows: CODE, act: fromMenu('Undo this turn') },
    continue: { path: `/checkpoints/${retry}`, shows: CODE, act: fromMenu('Continue the conversation') },
    attempts: { path: `/attempts/${retry}`, shows: CODE },
    pinned: { path: '/pinned' },
    storage: { path: '/storage', shows: '.recharts-surface' },
    activity: { path: '/activity' },
    settings: { path: '/settings' },
  };
}

const home = mkdtempSync(join(tmpdir(), 'rewindow-pictures-'));
const server = await startServer(home, ['--demo']);
const browser = await chromium.launch(config.use?.launchOptions);
try {
  const token = server.link.searchParams.get('token') ?? '';
  const pictures = await picturesOf(ApiClient.overHttp({ origin: server.link.origin, token }));
  for (const [name, { path, locale = 'en-US', shows = 'h1', act }] of Object.entries(pictures)) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 810 }, locale });
    const address = new URL(path, server.link);
    address.searchParams.set('token', token);
    await page.goto(String(address));
    await page.locator(shows).first().waitFor();
    await act?.(page);
    await page.waitForTimeout(SETTLE_MS);
    await page.screenshot({ path: packageFile('docs', 'pictures', `${name}.png`) });
    await page.close();
  }
} finally {
  await Promise.all([browser.close(), server.stop()]);
  rmSync(home, { recursive: true, force: true });
}
