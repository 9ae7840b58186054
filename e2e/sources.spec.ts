import { registry } from '../server/stores/registry.ts';
import { expect, expectAccessible, test } from './support/test.ts';

test('every source has a shape of its own', async ({ dashboard, page }) => {
  await dashboard.open();
  const looked = page.getByRole('region', { name: 'Where Rewindow looked' });
  await looked.getByText(/^Nothing to read in/).click();
  await expectAccessible(page);
  const marks = await looked.locator('li path').all();
  const shapes = await Promise.all(marks.map((mark) => mark.getAttribute('d')));
  expect(new Set(shapes).size).toBe(registry.length);
  await expect(looked.locator('li path:not([fill*="--color-source-"])')).toHaveCount(0);
});

test('agents that are not installed stay out of the way', async ({ dashboard, page }) => {
  await dashboard.addSession({ title: 'Cart', source: 'cline', turns: [{ prompt: 'Add', writes: { a: '1' } }] });
  await dashboard.open('/settings');
  await expect(page.getByRole('heading', { name: 'Cline' })).toBeVisible();
  await expect(page.getByText('Gemini CLI', { exact: true })).toBeHidden();
  await dashboard.open('/search');
  await page.getByRole('combobox', { name: /agent/i }).click();
  await expect(page.getByRole('option', { name: 'Cline' })).toHaveCount(1);
  await expect(page.getByRole('option', { name: 'Gemini CLI' })).toHaveCount(0);
});
