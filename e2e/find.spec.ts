import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { commitEverything, git } from '../server/testing/git-user.ts';
import { expect, test } from './support/test.ts';

test('finds a deleted file by name, opens its history and restores it', async ({ dashboard, page }) => {
  const { workspace } = await dashboard.addSession({
    title: 'Coupons',
    turns: [
      { prompt: 'Add coupons', writes: { 'src/coupon.ts': 'const percent = 10;\n' } },
      { prompt: 'Double it', writes: { 'src/coupon.ts': 'const percent = 20;\n' } },
      { prompt: 'Remove what is unused', writes: { 'src/coupon.ts': null } },
      { prompt: 'Write a readme', writes: { 'README.md': 'Shop\n' } },
    ],
  });
  await dashboard.open('/');
  await expect(page.getByRole('heading', { name: 'Write a readme' })).toBeVisible();
  await page.keyboard.press('ControlOrMeta+k');
  await page.getByRole('dialog').getByRole('combobox').fill('coupon.ts');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('link', { name: /coupon\.ts Deleted/ })).toBeVisible();

  const versions = page.getByRole('list', { name: 'Versions' }).getByRole('link');
  await expect(versions).toHaveText([/Remove what is unused/, /Double it/, /Add coupons/, /Before any agent/]);
  await page.getByRole('button', { name: 'Before any agent touched it' }).click();
  await expect(page.getByText('The file did not exist until')).toBeVisible();
  await versions.nth(2).click();
  await page.getByLabel('Compare with').selectOption({ label: 'Compare with v3: Double it' });
  await expect(page.getByRole('region', { name: 'Diff' })).toContainText(/20.*10|10.*20/);

  await versions.nth(1).click();
  await page.getByRole('button', { name: 'Restore this version' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Restore files' }).click();
  await expect(versions.nth(1)).toContainText('In the workspace');
  expect(readFileSync(join(workspace, 'src/coupon.ts'), 'utf8')).toBe('const percent = 20;\n');
});

test('compares two attempts and saves one as a branch', async ({ dashboard, page }) => {
  const { builder, workspace, turn } = await dashboard.addSession({ title: 'Cache' });
  await turn({ prompt: 'Prepare', writes: { 'src/cache.ts': 'let cache;\n' } });
  commitEverything(workspace);
  const planA = await turn({
    prompt: 'Use Redis',
    commands: ['pnpm add redis'],
    writes: { 'src/cache.ts': 'let cache = redis;\n', '.env': 'URL=secret\n' },
  });
  await turn({ prompt: 'Configure it', writes: { 'redis.conf': 'port 1\n' } });
  await builder.rewind?.(planA);
  await turn({ prompt: 'Use a Map', writes: { 'src/cache.ts': 'let cache = new Map();\n' } });
  const status = git(workspace, ['status', '--porcelain', '--branch']);

  await dashboard.open('/');
  await page.getByRole('link', { name: 'Compare these attempts' }).click();
  const attemptA = page.getByRole('region', { name: 'Attempt A' });
  await expect(attemptA).toContainText(/Use Redis.*pnpm add redis.*Configure it/);
  await expect(page.getByRole('region', { name: 'Attempt B' })).toContainText('Use a Map');
  await expect(page.getByText('2 deleted')).toBeVisible();
  await expect(page.getByRole('region', { name: 'Diff' })).toContainText('new Map()');

  await attemptA.getByRole('button', { name: 'Export' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('radio', { name: 'Git branch' }).click();
  await dialog.getByLabel('Branch name').fill('main');
  await expect(dialog.getByRole('alert')).toContainText('A branch has this name');
  await dialog.getByLabel('Branch name').fill('plan-a');
  await dialog.getByRole('button', { name: 'Save as git branch' }).click();
  await expect(page.getByText('Saved as plan-a')).toBeVisible();
  expect(git(workspace, ['log', '--format=%s', 'plan-a'])).toBe('Configure it\nUse Redis\nStart\n');
  expect(git(workspace, ['ls-tree', '-r', '--name-only', 'plan-a'])).toBe('redis.conf\nsrc/cache.ts\n');
  expect(git(workspace, ['show', 'plan-a:src/cache.ts'])).toBe('let cache = redis;\n');
  expect(git(workspace, ['status', '--porcelain', '--branch'])).toBe(status);

  await attemptA.getByRole('button', { name: 'Pin' }).click();
  await expect(attemptA.getByRole('button', { name: 'Pinned' })).toBeVisible();
  await attemptA.getByRole('button', { name: 'Restore' }).click();
  await dialog.getByRole('button', { name: 'Restore attempt' }).click();
  await expect(dialog).toBeHidden();
  expect(readFileSync(join(workspace, 'src/cache.ts'), 'utf8')).toBe('let cache = redis;\n');
});

test('searches with filters, shows a whole session, and exports it with a ticked secret', async ({
  dashboard,
  page,
}) => {
  await dashboard.addSession({ title: 'Blog', workspace: 'blog', turns: [{ prompt: '<b>登录</b> page' }] });
  await dashboard.addSession({
    title: 'Shop',
    turns: [
      { prompt: '修复登录', writes: { 'a.txt': 'a\n', 'src/login.ts': 'one\n', '.env': 'A=1\n', id_rsa: 'key\n' } },
      { prompt: 'Tidy', writes: { 'src/login.ts': 'two\n' } },
    ],
  });
  await dashboard.open('/search?q=登录');
  const hits = page.getByRole('list', { name: 'Results' }).getByRole('link');
  await expect(hits).toHaveText([/修复登录/, /<b>登录<\/b> page/]);
  await expect(hits.locator('mark')).toHaveText(['登录', '登录']);
  await page
    .getByRole('main')
    .getByLabel('Workspace')
    .selectOption({ label: join('~', 'shop') });
  await expect(hits).toHaveCount(1);
  await page.getByRole('searchbox').fill('登录 login');
  await expect(hits).toContainText('src/login.ts');
  await hits.click();
  await expect(page.getByRole('region', { name: 'Diff' })).toContainText(/src\/login\.ts.*one/);

  await page.getByRole('link', { name: 'All changes in this session' }).click();
  await expect(page.getByText('4 added')).toBeVisible();
  await expect(page.getByRole('region', { name: 'Diff' })).toContainText('two');
  await page.getByRole('button', { name: 'Export' }).click();
  await page.getByRole('checkbox', { name: '.env' }).check();
  const downloading = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Download patch' }).click();
  const download = await downloading;
  expect(download.suggestedFilename()).toBe('shop-turns-1-2.patch');
  const patch = readFileSync(await download.path(), 'utf8');
  expect(patch).toMatch(/# Left out: id_rsa.*\+A=1.*\+two/s);
  expect(patch).not.toContain('+key');

  await page.getByRole('button', { name: /^From/ }).click();
  await page.getByRole('button', { name: 'After #1' }).click();
  await expect(page.getByText('1 changed')).toBeVisible();
});
