import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectAccessible, test } from './support/test.ts';

const CART = {
  title: 'Cart',
  turns: [{ prompt: 'Start the cart', writes: { 'cart.ts': 'let total;\n', '.env': 'KEY=1\n' } }],
};

test('takes up the offer, hears of a hook that has gone, mends it, and stops', async ({ dashboard, page }) => {
  await dashboard.addSession(CART);
  const settings = join(dashboard.home, '.claude', 'settings.json');
  const dialog = page.getByRole('dialog');
  await dashboard.open();
  await expect(page.getByRole('link', { name: 'Not protected' })).toBeVisible();
  await page.getByRole('button', { name: 'Protect this workspace' }).click();
  await expect(dialog).toContainText('Left out, secrets by name: .env');
  await expectAccessible(page);
  await dialog.getByLabel('Also record').fill('.env');
  await expect(dialog).toContainText('2 files');
  await dialog.getByRole('button', { name: 'Protect', exact: true }).click();
  await expect(page.getByRole('link', { name: /^Protected, last recorded/ })).toBeVisible();
  await expect(page.getByRole('button', { name: 'Protect this workspace' })).toHaveCount(0);

  writeFileSync(settings, '{"model": "x"}');
  await page.reload();
  await expect(page.getByText('Claude Code has no hook in')).toBeVisible();
  await dashboard.open('/settings');
  await page.getByRole('button', { name: 'Protect again' }).click();
  await expect(dialog.getByLabel('Also record')).toHaveValue('.env');
  await dialog.getByRole('button', { name: 'Protect', exact: true }).click();
  await expect(page.getByText('Claude Code has no hook in')).toHaveCount(0);

  await page.getByRole('button', { name: 'Stop', exact: true }).click();
  await dialog.getByRole('button', { name: 'Stop protecting' }).click();
  await expect.poll(() => readFileSync(settings, 'utf8')).toBe('{"model": "x"}');
});

test('a dismissed offer stays away', async ({ dashboard, page }) => {
  await dashboard.addSession(CART);
  await dashboard.open();
  await page.getByRole('button', { name: 'Dismiss the offer' }).click();
  await expect(page.getByRole('button', { name: 'Protect this workspace' })).toHaveCount(0);
  expect(await dashboard.api('GET', '/protection')).toMatchObject({ offerDismissed: true });
});
