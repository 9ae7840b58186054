import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { type BrowserContext, chromium } from 'playwright';
import config from '../../playwright.config.ts';
import { listSessions } from '../../shared/api/history.ts';
import type { Bench } from '../bench.ts';
import { writeBrowserHome } from '../corpus/homes.ts';
import { MeasuredServer } from '../measured-server.ts';
import { percentile } from '../report.ts';

const TIMELINE = 'Timeline';
/** One dropped frame at 60 Hz. */
const SMOOTH_FRAME_MS = 34;
const READING_MS = 400;

async function scriptKb(context: BrowserContext, url: string): Promise<number> {
  const page = await context.newPage();
  const scripts: Promise<Buffer>[] = [];
  // Monaco never arrives, and so neither does what it would load.
  await page.route(/monaco/, () => {});
  page.on('response', (reply) => reply.request().resourceType() === 'script' && scripts.push(reply.body()));
  await page.goto(url, { waitUntil: 'commit' });
  await page.getByRole('list', { name: 'Changed files' }).waitFor();
  const sizes = (await Promise.all(scripts)).map((script) => gzipSync(script).length);
  await page.close();
  return sizes.reduce((sum, size) => sum + size, 0) / 1000;
}

export async function measureBrowser(bench: Bench): Promise<void> {
  const { report } = bench;
  const home = await bench.home('browser', writeBrowserHome);
  await MeasuredServer.run(home, bench.emptyFolder(), async (server) => {
    await server.settled();
    const sessions = await server.api.all(listSessions);
    const urlOf = (name: string) =>
      String(new URL(`/sessions/${sessions.find(({ title }) => title === name)?.id}`, server.process.link));
    const browser = await chromium.launch(config.use?.launchOptions);
    try {
      const context = await browser.newContext({ viewport: config.use?.viewport, locale: config.use?.locale });
      const signingIn = await context.newPage();
      await signingIn.goto(String(server.process.link));
      await signingIn.getByRole('heading', { level: 1 }).waitFor();
      await signingIn.close();
      await context.addInitScript({ path: fileURLToPath(new URL('in-page.js', import.meta.url)) });
      report.heading(`Chromium ${browser.version()}`);
      report.figure('Gzipped script before Monaco and the charts', await scriptKb(context, urlOf('wide')), 'kB', 250);

      const page = await context.newPage();
      await page.goto(urlOf('wide'));
      await page.locator('.line-insert').first().waitFor();
      const switches: number[] = [];
      while (switches.length < 11) {
        await page.waitForTimeout(READING_MS);
        switches.push(await page.evaluate<number>('bench.nextFileMs()'));
      }
      report.figure("The next file's diff, median", percentile(switches, 0.5), 'ms', 100);
      report.figure("The next file's diff, slowest of 11", percentile(switches, 1), 'ms');

      await page.goto(urlOf('long'));
      await page.locator('.line-insert').first().waitFor();
      await page.waitForTimeout(READING_MS);
      const frames = await page.evaluate<number[]>(`bench.scrollFramesMs('${TIMELINE}')`);
      report.figure('Frame while scrolling 2,000 turns, p95', percentile(frames, 0.95), 'ms', SMOOTH_FRAME_MS);
    } finally {
      await browser.close();
    }
  });
}
