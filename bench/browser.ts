// Measures the built dashboard in Chromium: `npx tsx bench/browser.ts`.
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { chromium, type Page } from 'playwright';
import { startServer } from '../e2e/support/running-server.ts';
import { timelineOf } from '../e2e/support/screen.ts';
import playwrightConfig from '../playwright.config.ts';
import { claudeCodeBuilder } from '../server/stores/claude-code/builder.ts';

const TURNS = 2000;
const FILES = 12;
const LINES = 400;
const FRAMES = 300;

const source = (file: number, lines: number, version: number) =>
  Array.from({ length: lines }, (_, line) => `const file${file}_${line} = ${line % 40 ? 0 : version};\n`).join('');

/** One long session, whose last turn edits many files. */
async function writeSession(home: string): Promise<void> {
  const workspace = join(home, 'app');
  mkdirSync(workspace, { recursive: true });
  const startMs = Date.now() - 3 * 86_400_000;
  const session = await claudeCodeBuilder.startSession(home, {
    uuid: randomUUID(),
    title: 'Long',
    workspace,
    atMs: startMs,
  });
  for (let turn = 1; turn <= TURNS; turn++) {
    const [files, lines] = turn >= TURNS - 1 ? [FILES, LINES] : [1, 3];
    const writes = Array.from({ length: files }, (_, file) => [`${file + 10}.ts`, source(file, lines, turn)]);
    const prompt = `Step ${turn}: ${'tidy the module and its callers '.repeat(1 + (turn % 3))}`;
    await session.turn({ prompt, atMs: startMs + turn * 60_000, writes: Object.fromEntries(writes) });
  }
}

/** From the key press to the frame that holds the next file's marked lines. */
const stepToFile = (page: Page, file: number): Promise<number> =>
  page.evaluate(`(async () => {
    const start = performance.now();
    document.body.dispatchEvent(new KeyboardEvent('keydown', { key: ']', bubbles: true }));
    const shown = () => document.querySelector('.editor.modified:has(.line-insert)')?.textContent.includes('file${file}_');
    do await new Promise(requestAnimationFrame); while (!shown());
    return performance.now() - start;
  })()`);

/** The time between frames while the list moves by about one row in each. */
const scrollFrames = (page: Page): Promise<number[]> =>
  page.evaluate(`(async () => {
    const scroller = document.querySelector('[aria-label=Timeline]').parentElement;
    const gaps = [];
    for (let last = await new Promise(requestAnimationFrame); gaps.length < ${FRAMES}; last += gaps.at(-1)) {
      scroller.scrollTop += 60;
      gaps.push((await new Promise(requestAnimationFrame)) - last);
    }
    return gaps;
  })()`);

function summary(timesMs: number[]): string {
  const at = (share: number) => timesMs.toSorted((a, b) => a - b)[Math.ceil(share * timesMs.length) - 1]?.toFixed(0);
  return `median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms`;
}

async function measure(page: Page, link: URL): Promise<void> {
  const scripts: Promise<number>[] = [];
  page.on('response', (response) => {
    if (/\/(?!monaco|editor\.worker|typescript)[^/]+\.js$/.test(response.url())) {
      scripts.push(response.body().then((script) => gzipSync(script).length));
    }
  });
  await page.goto(String(link));
  await timelineOf(page).waitFor();
  await page.locator('.line-insert').first().waitFor();
  const scriptBytes = (await Promise.all(scripts)).reduce((sum, size) => sum + size);
  console.log(`Gzipped script without Monaco: ${(scriptBytes / 1000).toFixed(0)} kB`);

  const isResolving = async () => (await (await page.request.get(`${link.origin}/api/status`)).json()).resolving;
  while (await isResolving()) await page.waitForTimeout(1000);
  const steps: number[] = [];
  for (let file = 1; file < FILES; file++) {
    await page.waitForTimeout(700);
    steps.push(await stepToFile(page, file));
  }
  console.log(`Next file's diff (${LINES} lines): ${summary(steps)}`);
  console.log(`Frames while scrolling ${TURNS} turns: ${summary(await scrollFrames(page))}`);
}

const folder = mkdtempSync(join(tmpdir(), 'rewindow-bench-'));
const home = join(folder, 'home');
await writeSession(home);
const server = await startServer(home, ['--home', home, '--data-dir', join(folder, 'data'), '--port', '0']);
try {
  const browser = await chromium.launch(playwrightConfig.use?.launchOptions);
  const page = await browser.newPage({ viewport: playwrightConfig.use?.viewport });
  await measure(page, server.link).finally(() => browser.close());
} finally {
  await server.stop();
  rmSync(folder, { recursive: true });
}
