import { gzipSync } from 'node:zlib';
import { diffOf, promptOf, sessionsOf, timelineOf } from './support/screen.ts';
import { expect, expectAccessible, test } from './support/test.ts';

const CART = {
  title: 'Cart',
  turns: [
    { prompt: 'Add a total', writes: { 'cart.ts': 'let total;\n' } },
    { prompt: 'Add tax', writes: { 'cart.ts': 'let taxed;\n', 'tax.ts': 'let rate;\n' } },
  ],
};

test('with no store, says where it looked and offers the demo', async ({ dashboard, page }) => {
  await dashboard.open();
  await expect(page.getByRole('region', { name: 'Where Rewindow looked' })).toContainText(/~.\.claude/);
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Try the demo' }).click();
  await expect(page.getByText('Demo', { exact: true })).toBeVisible({ timeout: 90_000 });
  await expect(diffOf(page).locator('.view-line').first()).toBeVisible({ timeout: 90_000 });
});

test('the first session of a machine appears by itself', async ({ dashboard, page }) => {
  await dashboard.open();
  await expect(page.getByRole('heading', { name: 'No checkpoints found yet' })).toBeVisible();
  await dashboard.addSession(CART);
  await expect(sessionsOf(page)).toContainText('Cart');
  await expect(diffOf(page)).toBeVisible();
});

test('says when the server has gone, and catches up when it is back', async ({ dashboard, page, expectedErrors }) => {
  expectedErrors.push(/net::ERR_/);
  const { turn } = await dashboard.addSession(CART);
  await dashboard.open();
  await expect(diffOf(page)).toContainText('let taxed;');

  await dashboard.stop();
  const notice = page.getByRole('alert').filter({ hasText: 'Rewindow has stopped' });
  await expect(notice).toBeVisible();
  await page.keyboard.type('gs');
  await expect(diffOf(page)).toContainText('let taxed;');

  await turn({ prompt: 'While it was away', writes: { 'cart.ts': 'let later;\n' } });
  await dashboard.start();
  await expect(notice).toBeHidden();
  await timelineOf(page)
    .getByRole('link', { name: /While it was away/ })
    .click();
  await expect(diffOf(page)).toContainText('let later;');
});

test('without the token, says how to get in', async ({ dashboard, page, expectedErrors }) => {
  expectedErrors.push(/status of 401/);
  await dashboard.addSession(CART);
  await dashboard.start();
  await page.goto(new URL(dashboard.link).origin);
  await expect(page.getByText('Open Rewindow from its own link')).toBeVisible();
  await expect(page.getByText('Cart')).toHaveCount(0);
});

test('a stale link says so and leaves a way on', async ({ dashboard, page, expectedErrors }) => {
  expectedErrors.push(/status of 404/, /no such checkpoint/);
  await dashboard.addSession(CART);
  for (const path of ['/sessions/gone', '/checkpoints/gone']) {
    await dashboard.open(path);
    await expect(page.getByRole('alert')).toContainText('This was not found');
  }
  await sessionsOf(page).getByRole('link').click();
  await expect(promptOf(page)).toHaveText('#2 Add tax');
});

test('works from the keyboard, and lists its shortcuts', async ({ dashboard, page }) => {
  await dashboard.addSession({ title: 'Blog', turns: [{ prompt: 'Write a post', writes: { 'post.md': '# Hi\n' } }] });
  await dashboard.addSession(CART);
  await dashboard.open();
  const { keyboard } = page;
  await expect(diffOf(page)).toContainText('let taxed;');

  await keyboard.press(']');
  await expect(diffOf(page)).toContainText('let rate;');
  await keyboard.press('j');
  await expect(promptOf(page)).toHaveText('#1 Add a total');
  await keyboard.press('k');
  await expect(promptOf(page)).toHaveText('#2 Add tax');

  await keyboard.press('?');
  await expect(page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toContainText('Older turn');
  await expectAccessible(page);
  await keyboard.press('j');
  await keyboard.press('Escape');
  await expect(promptOf(page)).toHaveText('#2 Add tax');

  await keyboard.press('Shift+J');
  await expect(promptOf(page)).toHaveText('#1 Write a post');

  await test.step('arrows move within a long list, and Tab leaves it', async () => {
    const sessions = sessionsOf(page).getByRole('link');
    await sessions.last().focus();
    await keyboard.press('ArrowUp');
    await expect(sessions.first()).toBeFocused();
    await keyboard.press('Tab');
    await expect(page.getByRole('link', { name: 'Settings' })).toBeFocused();
  });

  await keyboard.type('g,');
  await expect(page.getByRole('heading', { name: 'Settings', level: 1 })).toBeVisible();
});

test('in a narrow window the sessions open from the rail', async ({ dashboard, page }) => {
  await dashboard.addSession(CART);
  await page.setViewportSize({ width: 900, height: 700 });
  await dashboard.open('/history');
  await page.getByRole('button', { name: 'Sessions', exact: true }).click();
  await sessionsOf(page).getByRole('link', { name: /Cart/ }).click();
  await expect(page.getByRole('dialog')).toBeHidden();
  await expect(diffOf(page)).toContainText('let taxed;');
});

test('shows a session with under 270 kB of gzipped script before Monaco', async ({ dashboard, page }) => {
  await dashboard.addSession(CART);
  const sizes: Promise<number>[] = [];
  page.on('response', (response) => {
    if (response.url().endsWith('.js')) sizes.push(response.body().then((script) => gzipSync(script).length));
  });
  // Monaco never arrives, and so neither does what it would load.
  await page.route(/monaco.*\.js$/, () => {});
  await dashboard.open();
  await expect(diffOf(page)).toContainText('cart.ts');
  expect((await Promise.all(sizes)).reduce((sum, size) => sum + size)).toBeLessThan(270_000);
});
