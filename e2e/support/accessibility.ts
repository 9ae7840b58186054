import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Page } from 'playwright/test';

const MAX_SCANS = 5;

/** Content that is fading in, or dimmed while its successor loads, has less contrast than it will have. */
async function comeToRest(page: Page): Promise<void> {
  await page.waitForFunction(
    () =>
      !document.querySelector('[aria-busy=true]') &&
      document
        .getAnimations()
        .every(({ playState, effect }) => playState !== 'running' || effect?.getTiming().iterations === Infinity),
  );
}

async function scan(page: Page): Promise<{ findings: string[]; pageChanged: boolean }> {
  const watch = await page.evaluateHandle(() => {
    const seen = { change: false };
    new MutationObserver((_, observer) => {
      seen.change = true;
      observer.disconnect();
    }).observe(document.body, { subtree: true, childList: true, attributes: true });
    return seen;
  });
  await comeToRest(page);
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const findings = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`));
  return { findings, pageChanged: await watch.evaluate((seen) => seen.change) };
}

/** A scan is not a snapshot: findings on a page that changed meanwhile count only if they come up again. */
export async function expectAccessible(page: Page): Promise<void> {
  let result = await scan(page);
  for (let scans = 1; result.findings.length > 0 && result.pageChanged && scans < MAX_SCANS; scans++) {
    result = await scan(page);
  }
  expect(result.findings).toEqual([]);
}
