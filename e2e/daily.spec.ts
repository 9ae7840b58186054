import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { commitEverything, putFile } from '../server/testing/git-user.ts';
import { en } from '../web/src/locales/en.ts';
import { zh } from '../web/src/locales/zh.ts';
import type { Dashboard } from './support/dashboard.ts';
import { expect, test } from './support/test.ts';

async function twoSessions(dashboard: Dashboard): Promise<string> {
  const workspace = join(dashboard.home, 'shop');
  putFile(workspace, 'cart.ts', 'let items;\n');
  putFile(workspace, 'old.txt', 'old\n');
  commitEverything(workspace);
  await dashboard.addSession({
    title: 'Cart',
    turns: [{ prompt: 'Add a total', writes: { 'cart.ts': 'let items;\nlet total;\n' } }],
  });
  await dashboard.addSession({
    title: '税率',
    source: 'opencode',
    turns: [{ prompt: '加上税率', writes: { 'cart.ts': 'let items;\nlet total;\nlet 税率;\n' } }],
  });
  return workspace;
}

for (const [locale, words] of [
  ['en-US', en],
  ['zh-CN', zh],
] as const) {
  test.describe(locale, () => {
    test.use({ locale });

    test('a review names the prompts of each file, lists what no turn explains, and takes every session back', async ({
      dashboard,
      page,
    }) => {
      const workspace = await twoSessions(dashboard);
      rmSync(join(workspace, 'old.txt'));
      await dashboard.open('/workspace');
      await page.getByRole('radio', { name: words.workspace.spans.commit }).click();
      await expect(page.getByRole('list', { name: words.workspace.prompts }).getByRole('link')).toHaveText([
        'Add a total',
        '加上税率',
      ]);
      await page.getByRole('radio', { name: words.workspace.filters.deleted.slice(0, 3) }).click();
      await expect(page.getByText(words.workspace.unexplainedHints.whole)).toBeVisible();

      await page.getByRole('button', { name: words.workspace.takeBack }).last().click();
      await page.getByRole('button', { name: words.restore.confirm.workspace, exact: true }).click();
      await expect(page.getByText(words.restore.done.workspace)).toBeVisible();
      expect(readFileSync(join(workspace, 'cart.ts'), 'utf8')).toBe('let items;\n');
    });

    test('blame leads from a line to its prompt', async ({ dashboard, page }) => {
      const workspace = await twoSessions(dashboard);
      writeFileSync(join(workspace, 'cart.ts'), 'let items;\nlet total;\nlet 税率;\nlet mine;\n');
      await dashboard.open('/files?q=cart');
      await page.getByRole('radio', { name: words.find.blame.title }).click();
      await expect(page.getByText(words.find.blame.noTurn)).toHaveCount(2);
      await page.getByTitle('Add a total', { exact: true }).click();
      await expect(page.getByRole('heading', { name: '#1 Add a total' })).toBeVisible();
    });

    test('the palette finds the turn that added a text', async ({ dashboard, page }) => {
      await twoSessions(dashboard);
      await dashboard.open('/history');
      await page.getByRole('button', { name: words.common.nav.search }).click();
      await page.getByRole('combobox').fill('let total');
      await page.getByRole('option', { name: '“let total”' }).click();
      await expect(page.getByRole('list', { name: words.find.search.results }).getByRole('link')).toHaveText([
        /Add a total.*cart\.ts.*let total;/,
      ]);
    });
  });
}
