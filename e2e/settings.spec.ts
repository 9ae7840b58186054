import { appendFileSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { sessionsOf } from './support/screen.ts';
import { expect, expectAccessible, test } from './support/test.ts';

const CART = { title: 'Cart', turns: [{ prompt: 'Add a total', writes: { 'cart.ts': 'let total;\n' } }] };

test('adds a folder with a path mapping, edits it and removes it', async ({ dashboard, page, expectedErrors }) => {
  expectedErrors.push(/status of 400/);
  const { workspace } = await dashboard.addSession(CART);
  const copy = join(dashboard.home, '备份 of claude');
  renameSync(join(dashboard.home, '.claude'), copy);
  await dashboard.open();
  await page.getByRole('link', { name: 'Add a folder' }).click();
  await page.getByRole('button', { name: 'Add a folder' }).click();

  const dialog = page.getByRole('dialog');
  const folder = dialog.getByLabel('Folder', { exact: true });
  await folder.fill(join(dashboard.home, 'typo'));
  await dialog.getByLabel('What it holds').selectOption('opencode');
  await expect(dialog.getByLabel(/Sessions database/)).toBeVisible();
  await dialog.getByLabel('What it holds').selectOption('claude-code');
  await folder.press('Enter');
  await expect(dialog.getByRole('alert')).toContainText('There is no folder at');
  await expectAccessible(page);
  await folder.fill(`"${copy}" `);
  await folder.press('Enter');
  await expect(sessionsOf(page).getByRole('link')).toHaveText(/Cart.*shop/);

  await page.getByRole('button', { name: 'Edit folder' }).click();
  await dialog.getByRole('button', { name: 'Add a mapping' }).click();
  await dialog.getByLabel('Recorded path').fill(workspace);
  await dialog.getByLabel('Path on this machine').fill('~/moved');
  await dialog.getByRole('button', { name: 'Save' }).click();
  await expect(sessionsOf(page).getByRole('link')).toHaveText(/Cart.*moved/);

  await page.getByRole('button', { name: 'Stop reading this folder' }).click();
  await expect(sessionsOf(page)).toBeHidden();
  await page.getByRole('button', { name: 'Undo' }).click();
  await expect(sessionsOf(page).getByRole('link')).toHaveText(/Cart.*moved/);
});

test('lists problems by file, and what a store does not support', async ({ dashboard, page }) => {
  await dashboard.addSession({ ...CART, source: 'opencode' });
  const { builder } = await dashboard.addSession(CART);
  const projects = join(dashboard.home, '.claude', 'projects');
  const log = `${builder.nativeId}.jsonl`;
  appendFileSync(join(projects, readdirSync(projects)[0] as string, log), '{"type":"user","mess\n{}\n');
  await dashboard.open();
  await page.getByRole('main').getByRole('link', { name: '1 problem' }).click();

  const problems = page.getByRole('list', { name: 'Problems' });
  await expect(problems).toBeInViewport();
  await expect(problems).toContainText('A line of a log is damaged');
  await expect(problems).toContainText(log);
  const unsupported = page.getByRole('group').filter({ hasText: 'Not supported' }).first();
  await unsupported.getByText('Not supported').click();
  await expect(unsupported.getByRole('paragraph').first()).toBeVisible();
});

test('remembers the theme and the language', async ({ dashboard, page }) => {
  await dashboard.open('/settings');
  await page.getByRole('radio', { name: 'Dark' }).click();
  await page.getByRole('radio', { name: '简体中文' }).click();
  await expect(page.getByRole('heading', { name: '设置', level: 1 })).toBeVisible();
  await expect(page.locator('html')).toHaveAttribute('lang', 'zh-CN');
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');
});
