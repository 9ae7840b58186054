import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectAccessible, test } from './support/test.ts';

const DAY_MS = 24 * 60 * 60_000;
const turns = [
  { prompt: 'Start the cart', writes: { 'cart.ts': 'let items;\n' } },
  { prompt: 'Add a total', writes: { 'cart.ts': 'let items;\nlet total;\n' } },
];

test('a pin still opens its diff after the agent’s folder is deleted', async ({ dashboard, page }) => {
  const { workspace } = await dashboard.addSession({ title: 'Cart', turns });
  await dashboard.open('/');
  await page.getByRole('button', { name: 'Pin', exact: true }).click();
  await page.getByRole('button', { name: 'Pinned', exact: true }).click();
  await page.getByRole('menuitem', { name: 'Name and note' }).click();
  await page.getByLabel('Name', { exact: true }).fill('<b>Before tax</b>');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('dialog')).toBeHidden();

  await page.goto('about:blank');
  await dashboard.stop();
  for (const folder of [join(dashboard.home, '.claude'), workspace]) rmSync(folder, { recursive: true });
  await dashboard.open('/pinned');
  await expect(page.getByText('Only copy')).toBeVisible();
  await expectAccessible(page);
  await page.getByRole('link', { name: '<b>Before tax</b>' }).click();
  await expect(page.locator('.monaco-diff-editor').getByText('total').first()).toBeVisible();
});

test('overdue checkpoints are kept in one click, and Activity takes that back', async ({ dashboard, page }) => {
  await dashboard.addSession({ title: 'Cart', turns, atMs: Date.now() - 40 * DAY_MS });
  await dashboard.open('/pinned');
  await expect(page.getByText('Overdue: may go at the agent’s next start')).toBeVisible();
  await page.getByRole('button', { name: 'Pin all 2' }).click();
  await expect(page.getByText('Nothing is about to expire.')).toBeVisible();
  await expect(page.getByRole('link', { name: 'Start the cart' })).toBeVisible();

  await page.getByRole('link', { name: 'Activity' }).click();
  await page.getByRole('link', { name: 'Pinned checkpoints' }).click();
  const details = page.getByRole('dialog');
  await expect(details.getByText('Add a total')).toBeVisible();
  await details.getByRole('button', { name: 'Undo' }).click();
  await expect(details.getByText('Undone')).toBeVisible();
  await details.getByRole('button', { name: 'Close' }).click();
  await expect(page.getByRole('link', { name: 'Took back: Pinned checkpoints' })).toBeVisible();
  expect((await dashboard.api('GET', '/pins')).items).toEqual([]);
});

test('a session gets a local title', async ({ dashboard, page }) => {
  await dashboard.addSession({ title: 'Cart', turns });
  await dashboard.open('/');
  await page.getByRole('button', { name: 'Session options' }).click();
  await page.getByRole('menuitem', { name: 'Rename' }).click();
  await page.getByLabel('Title', { exact: true }).fill('购物车');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByRole('heading', { name: '购物车' })).toBeVisible();
});
