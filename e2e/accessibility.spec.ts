import type { Page } from 'playwright/test';
import { VIEWS } from '../web/src/features/storage/storage-search.ts';
import type { Dashboard } from './support/dashboard.ts';
import { expect, expectAccessible, test } from './support/test.ts';

/** What i18next shows where a text or one of its values is missing. */
const UNTRANSLATED = /\{\{\w+|\b(?:common|history|settings|storage|restore|find|operations|protection|workspace):\w+\./;

const LOOKS = [
  { colorScheme: 'light', locale: 'en-US', viewport: { width: 1440, height: 900 } },
  { colorScheme: 'dark', locale: 'zh-CN', viewport: { width: 800, height: 800 } },
  { colorScheme: 'light', locale: 'en-US', viewport: { width: 390, height: 844 } },
] as const;

async function expectFinished(page: Page): Promise<void> {
  await expect(page.locator('h1')).toBeAttached();
  await expect(page.locator('.animate-spin, [aria-busy=true]')).toHaveCount(0);
  await expect(page.locator('body')).not.toContainText(UNTRANSLATED);
  expect(await page.locator('main').evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);
  await expectAccessible(page);
}

/** Every screen's address, with something on it. The session comes last. */
async function screensOf(dashboard: Dashboard): Promise<string[]> {
  const { items: turns } = await dashboard.api('GET', '/checkpoints');
  const abandoned = turns.find((turn) => turn.abandoned);
  const timeline = (await dashboard.api('GET', `/sessions/${abandoned.sessionId}/checkpoints`)).items;
  const retry = timeline.findLast((turn) => turn.parentId === abandoned.parentId);
  await dashboard.api('PUT', `/checkpoints/${retry.id}/pin`);
  return [
    '/history',
    '/workspace?span=commit',
    '/files',
    '/files?view=blame&q=cart.ts',
    `/compare?from=${timeline[0].id}:before&to=workspace`,
    `/attempts/${retry.id}`,
    '/search?q=discount',
    '/search?q=discount&in=changes',
    '/pinned',
    ...VIEWS.map((view) => `/storage?view=${view}`),
    '/activity',
    '/settings',
    `/sessions/${abandoned.sessionId}?checkpoint=${abandoned.parentId}`,
  ];
}

for (const look of LOOKS) {
  test.describe(`${look.colorScheme}, ${look.locale}, ${look.viewport.width} px`, () => {
    test.use(look);

    test('every screen fits, is translated and passes axe', async ({ dashboard, page }) => {
      test.slow();
      await dashboard.start({ demo: true });
      for (const path of await screensOf(dashboard)) {
        await test.step(path, async () => {
          await dashboard.open(path);
          if (/^\/(workspace|files|compare|attempts|sessions)/.test(path))
            await page.locator('main .view-line').first().waitFor();
          await expectFinished(page);
        });
      }
      for (const key of ['r', 'ControlOrMeta+k', '?']) {
        await test.step(`the dialog that ${key} opens`, async () => {
          await page.keyboard.press(key);
          await expect(page.getByRole('dialog')).toBeVisible();
          await expectFinished(page);
          await page.keyboard.press('Escape');
          await expect(page.getByRole('dialog')).toBeHidden();
        });
      }
    });
  });
}
