import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from './support/test.ts';

const lines = (...words: string[]) => words.map((word) => `${word}\n`).join('');

test('meets a conflict, goes ahead, and gets the hand edit back from Activity', async ({ dashboard, page }) => {
  const { workspace } = await dashboard.addSession({
    title: 'Cart',
    turns: [
      { prompt: 'Add a total', writes: { 'cart.ts': 'let total;\n' } },
      {
        prompt: 'Add discounts',
        writes: { 'cart.ts': 'let discounted;\n', 'discount.ts': 'export {};\n' },
        commands: ['ls', 'psql -f discount.sql && pnpm add zod', 'git stash pop'],
      },
    ],
  });
  const cart = join(workspace, 'cart.ts');
  writeFileSync(cart, 'let byHand;\n');
  await dashboard.open('/');
  await expect(page.getByRole('button', { name: /things will not be undone.*psql, pnpm add/ })).toBeVisible();

  await page.getByRole('button', { name: 'Restore', exact: true }).click();
  await page.getByRole('menuitem', { name: 'Rewind to before this turn' }).click();
  const dialog = page.getByRole('dialog', { name: 'Rewind to before turn #2' });
  await expect(dialog.getByText('This file differs from what the session left.')).toBeVisible();
  await expect(dialog.getByRole('region', { name: 'Diff' })).toContainText('byHand');
  await expect(dialog.getByRole('region', { name: 'Will not be undone' })).toContainText('psql -f discount.sql');
  await expect(dialog.getByText('The conversation stays where it is.')).toBeVisible();
  // The agent has no record of what `git stash pop` wrote.
  await expect(dialog.getByText(/^Can put back/)).toBeVisible();
  await expect(dialog.getByRole('link', { name: /^Protect this workspace/ })).toBeVisible();
  await expect(dialog.getByRole('button', { name: 'Restore partly' })).toBeDisabled();

  await dialog.getByRole('checkbox', { name: 'Include discount.ts' }).uncheck();
  await dialog.getByRole('button', { name: 'cart.ts' }).click();
  await dialog.getByRole('button', { name: 'Overwrite' }).click();
  await expect(dialog.getByText('1 to write · 1 skipped')).toBeVisible();
  await dialog.getByRole('button', { name: 'Restore partly' }).click();
  await expect(page.getByText(/^Partly restored/)).toBeVisible();
  expect(readFileSync(cart, 'utf8')).toBe('let total;\n');
  expect(readFileSync(join(workspace, 'discount.ts'), 'utf8')).toBe('export {};\n');

  await dashboard.open('/activity');
  await page.getByRole('main').getByRole('button', { name: /^Undo/ }).click();
  await expect.poll(() => readFileSync(cart, 'utf8')).toBe('let byHand;\n');

  await dashboard.open('/storage?view=trash');
  await page.getByRole('button', { name: 'Release all' }).click();
  await expect(page.getByText('Goes with the trash')).toBeVisible();
});

test('undoes a middle turn by a merge, from the keyboard, and takes that back from the toast', async ({
  dashboard,
  page,
}) => {
  const { workspace } = await dashboard.addSession({
    title: 'Notes',
    source: 'dsh-dock',
    turns: [
      { prompt: 'Start', writes: { 'notes.txt': lines('a', 'b', 'c', 'd') } },
      { prompt: 'Spoil the top', writes: { 'notes.txt': lines('bad', 'b', 'c', 'd') } },
      { prompt: 'Improve the end', writes: { 'notes.txt': lines('bad', 'b', 'c', 'good') } },
    ],
  });
  const notes = () => readFileSync(join(workspace, 'notes.txt'), 'utf8');
  await dashboard.open('/');
  await page.getByRole('link', { name: /Spoil the top/ }).click();
  await expect(page.getByRole('heading', { name: /Spoil the top/ })).toBeVisible();
  await page.keyboard.press('u');
  const dialog = page.getByRole('dialog');
  await expect(dialog.getByText('Turn #3 changed this file again.')).toBeVisible();
  await dialog.getByRole('button', { name: 'Merge' }).click();
  await dialog.getByRole('button', { name: 'Undo turn' }).click();
  await expect(page.getByText('Undid turn #2')).toBeVisible();
  expect(notes()).toBe(lines('a', 'b', 'c', 'good'));
  await page.getByRole('button', { name: 'Undo', exact: true }).click();
  await expect.poll(notes).toBe(lines('bad', 'b', 'c', 'good'));

  await page.getByRole('button', { name: 'Restore', exact: true }).click();
  await page.getByRole('menuitem', { name: 'Save a copy' }).click();
  await dialog.getByRole('textbox', { name: 'Folder' }).fill('~/copy');
  await page.keyboard.press('Enter');
  await dialog.getByRole('button', { name: 'Save copy' }).click();
  await expect(page.getByText(`Saved a copy in ${join('~', 'copy')}`)).toBeVisible();
  expect(readFileSync(join(dashboard.home, 'copy', 'notes.txt'), 'utf8')).toBe(lines('bad', 'b', 'c', 'd'));

  // The last screen is the one that is checked for accessibility.
  await page.keyboard.press('r');
  await expect(dialog.getByText('1 to write')).toBeVisible();
});

test('a menu opens at the first click after a click on a toast', async ({ dashboard, page }) => {
  await dashboard.addSession({ title: 'Cart', turns: [{ prompt: 'Add a total', writes: { 'cart.ts': 'let a;\n' } }] });
  await dashboard.open('/');
  const restore = page.getByRole('button', { name: 'Restore', exact: true });
  await restore.click();
  await page.getByRole('menuitem', { name: 'Rewind to before this turn' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Rewind' }).click();
  await expect(restore).toBeFocused();

  await page.getByText('Rewound to before turn #1').click();
  await page.getByRole('button', { name: 'Export or compare' }).click();
  await expect(page.getByRole('menu')).toBeFocused();
  await page.keyboard.press('Escape');
});
