import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright/test';
import { expect, expectAccessible, test } from './support/test.ts';

const versions = (count: number) =>
  Array.from({ length: count }, (_, turn) => ({
    prompt: `Version ${turn + 1}`,
    writes: { 'data.csv': `${turn % 10}`.repeat(10_000) },
  }));

const openView = (page: Page, name: string) =>
  page.getByRole('navigation', { name: 'Storage views' }).getByRole('link', { name, exact: true }).click();

test('cleans a deleted session, undoes it, cleans again and empties the trash', async ({ dashboard, page }) => {
  await dashboard.addSession({ title: 'Cart', turns: versions(2) });
  const { builder } = await dashboard.addSession({ title: 'Import', workspace: 'reports', turns: versions(4) });
  await builder.delete();
  const backups = join(dashboard.home, '.claude', 'file-history', builder.nativeId);
  const dialog = page.getByRole('dialog');
  const row = page.getByRole('table', { name: 'Deleted sessions' }).getByRole('row', { name: /Conversation gone/ });
  async function clean() {
    await row.getByRole('button', { name: 'Clean…' }).click();
    await expect(dialog).toContainText('once the trash is emptied');
    await dialog.getByRole('button', { name: 'Move to trash' }).click();
    await expect(page.getByText('No deleted session has left anything behind')).toBeVisible();
    expect(existsSync(backups)).toBe(false);
  }

  await dashboard.open('/storage?view=deleted');
  await row.getByRole('button', { name: 'Look' }).click();
  await expect(dialog.getByRole('link', { name: /Version 4/ })).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press('Escape');

  await clean();
  await page.getByRole('button', { name: 'Undo' }).click();
  await expect(row).toBeVisible();
  expect(existsSync(backups)).toBe(true);

  await clean();
  const { totalBytes } = await dashboard.api('GET', '/storage');
  await openView(page, 'Trash');
  await page.getByRole('button', { name: 'Empty trash…' }).click();
  await expect(dialog).toContainText('This cannot be undone');
  await dialog.getByRole('button', { name: 'Delete for good' }).click();
  await expect(page.getByText('The trash is empty')).toBeVisible();
  await expect(page.getByRole('link', { name: /In the trash 0 B/ })).toBeVisible();
  expect((await dashboard.api('GET', '/storage')).totalBytes).toBeLessThanOrEqual(totalBytes - 30_000);
});

test('charts lead to lists, a size warns, and deleting now needs its own confirmation', async ({ dashboard, page }) => {
  const title = '<img src=x> 报表';
  await dashboard.addSession({ title, turns: versions(4) });
  await dashboard.open('/storage');
  const treemap = page.getByRole('img', { name: /Treemap/ });
  for (const tile of [title, 'data.csv']) await treemap.getByText(tile, { exact: true }).click();
  await expect(page.getByRole('navigation', { name: 'Place in the breakdown' })).toContainText(`${title}data.csv`);
  await expect(
    page.getByRole('table', { name: 'Where the bytes are' }).getByRole('row', { name: /10 kB/ }),
  ).toHaveCount(3);
  await expectAccessible(page);

  await dashboard.api('PUT', '/storage/settings', { warnAboveBytes: 1000 });
  await expect(page.getByText('more than the 1 kB that you set')).toBeVisible();
  await expectAccessible(page);
  await page.getByRole('combobox', { name: 'Warn above' }).selectOption('Other…');
  await page.getByRole('spinbutton', { name: 'Warn above (MB)' }).fill('3');
  await page.keyboard.press('Enter');
  await expect(page.getByText('that you set')).toBeHidden();

  await page.getByRole('img', { name: /Chart of the total/ }).click({ position: { x: 150, y: 80 } });
  await expect(page.getByRole('button', { name: /Up to .*\d/ })).toBeVisible();
  await openView(page, 'Sessions');
  await page.getByRole('checkbox', { name: `Select ${title}` }).check();
  await page.getByRole('button', { name: 'Clean 1 session…' }).click();
  const dialog = page.getByRole('dialog');
  await expect(dialog).toContainText('/rewind can no longer restore');
  await dialog.getByRole('button', { name: 'Delete now instead' }).click();
  await expect(dialog.getByRole('region', { name: 'Deleted for good' })).toBeVisible();
  await expect(dialog.getByRole('button', { name: 'Delete for good' })).toBeDisabled();
  await dialog.getByRole('checkbox').check();
  await dialog.getByRole('button', { name: 'Delete for good' }).click();
  await expect(page.getByText('Deleted 30 kB for good')).toBeVisible();
});

test("previews retention as the controls move, runs it, and changes the agent's own limit", async ({
  dashboard,
  page,
}) => {
  await dashboard.addSession({ title: 'Cart', turns: versions(13) });
  await dashboard.open('/storage?view=retention');
  await page.getByRole('combobox', { name: 'Checkpoints per session' }).selectOption('Latest 10');
  const preview = page.getByRole('region', { name: 'Retention preview' });
  await expect(preview).toContainText('3 checkpoints would go');
  await expect(preview).toContainText('Frees 20 kB');
  await preview.getByText('Cart').click();
  await expect(preview.getByRole('link', { name: /#4 .*Within limits/ })).toBeVisible();
  await expect(preview.getByRole('link', { name: /#3 .*Goes: not latest/ })).toBeVisible();
  await expectAccessible(page);
  expect((await dashboard.api('GET', '/retention')).keepLatest).toBeNull();

  await page.getByRole('button', { name: 'Save' }).click();
  await page.getByRole('button', { name: 'Run now…' }).click();
  await page.getByRole('button', { name: 'Move to trash' }).click();
  await expect(preview).toContainText('No checkpoint would go');

  await page.getByRole('spinbutton', { name: 'Days that an unused session is kept' }).fill('365');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('dialog')).toContainText('Restart Claude Code');
  await page.getByRole('button', { name: 'Write settings' }).click();
  await expect(page.getByText('Changed the settings of Claude Code')).toBeVisible();
  expect(JSON.parse(readFileSync(join(dashboard.home, '.claude', 'settings.json'), 'utf8'))).toEqual({
    cleanupPeriodDays: 365,
  });
});
