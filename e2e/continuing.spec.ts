import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectAccessible, test } from './support/test.ts';

const turns = [
  { prompt: 'Start the cart', writes: { 'cart.ts': 'let items;\n' } },
  { prompt: 'Add a total', writes: { 'cart.ts': 'let items;\nlet total;\n' } },
];

test('a second attempt gets its own folder, the edited note, and a link from its checkpoint', async ({
  dashboard,
  page,
}) => {
  const { workspace } = await dashboard.addSession({ title: 'Cart', turns });
  await dashboard.open('/');
  await page.getByRole('button', { name: 'Restore', exact: true }).click();
  await page.getByRole('menuitem', { name: 'Try again in a new folder' }).click();
  await expect(page.getByLabel('Note for the model')).toHaveValue(/shop-try-2/);
  await expectAccessible(page);
  await page.getByLabel('Note for the model').fill('Try it without a total.');
  await page.getByRole('button', { name: 'Make folder and session' }).click();
  await expect(page.getByRole('dialog').locator('code')).toContainText('claude --resume');
  expect(readFileSync(join(`${workspace}-try-2`, 'cart.ts'), 'utf8')).toBe('let items;\n');
  const [{ id }] = (await dashboard.api('GET', '/operations')).items;
  const { path } = (await dashboard.api('GET', `/operations/${id}`)).steps.find(
    ({ type }) => type === 'create-session',
  );
  expect(readFileSync(path, 'utf8')).toContain('Try it without a total.');

  await page.getByRole('button', { name: 'Done' }).click();
  await page.getByRole('list', { name: 'Timeline' }).getByRole('link', { name: 'shop-try-2' }).click();
  await expect(page.getByRole('heading', { name: 'Cart (before #2)' })).toBeVisible();
  await page.getByRole('link', { name: 'Activity' }).click();
  await page.getByRole('button', { name: 'Undo' }).click();
  await expect.poll(() => [existsSync(path), existsSync(`${workspace}-try-2`)]).toEqual([false, false]);
});

test('the menu says so where an agent cannot continue', async ({ dashboard, page }) => {
  await dashboard.addSession({ title: 'Cart', source: 'cline', turns });
  await dashboard.open('/');
  await page.getByRole('button', { name: 'Restore', exact: true }).click();
  await expect(page.getByRole('menuitem', { name: 'not known to open a copy' })).toBeDisabled();
  await page.keyboard.press('Escape');
});
