import { expect, test } from './support/test.ts';

const turn = (number: number) => ({ prompt: `Step ${number}`, writes: { 'cart.ts': `let total = ${number};\n` } });

test('the row that is being read stays while turns arrive', async ({ dashboard, page }) => {
  const session = await dashboard.addSession({
    title: 'Cart',
    turns: Array.from({ length: 40 }, (_, at) => turn(at + 1)),
  });
  await dashboard.open('/');
  await page.getByRole('link', { name: 'Step 39' }).hover();
  await page.mouse.wheel(0, 600);
  const row = page.getByRole('link', { name: 'Step 22' });
  await expect(row).toBeInViewport();
  await row.click();
  const { y } = await row.boundingBox();
  await session.turn(turn(41));
  await expect(page.getByRole('button', { name: '41 turns' })).toBeVisible();
  await expect.poll(async () => Math.abs((await row.boundingBox()).y - y)).toBeLessThan(2);
});

test('seven windows all follow the server, also once the first has closed', async ({ dashboard, page, context }) => {
  const session = await dashboard.addSession({ title: 'Cart', turns: [turn(1)] });
  await dashboard.start();
  const others = [];
  for (let count = 0; count < 6; count++) {
    others.push(await context.newPage());
    await others.at(-1).goto(dashboard.link.replace('/?', '/history?'));
    await others.at(-1).getByRole('link', { name: 'Step 1' }).waitFor();
  }
  await dashboard.open('/history');
  await session.turn(turn(2));
  await expect(page.getByRole('link', { name: 'Step 2' })).toBeVisible();
  await others[0].close();
  await session.turn(turn(3));
  await expect(page.getByRole('link', { name: 'Step 3' })).toBeVisible();
});

test('theme and language come from the data folder in a browser that has forgotten them', async ({
  dashboard,
  page,
}) => {
  await dashboard.open('/settings');
  await page.getByRole('radio', { name: 'Dark' }).click();
  await page.getByRole('radio', { name: '简体中文' }).click();
  await expect(page.getByRole('heading', { name: '设置' })).toBeVisible();
  await page.evaluate(() => localStorage.clear());
  await dashboard.open('/settings');
  await expect(page.getByRole('heading', { name: '设置' })).toBeVisible();
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark');
});

test('each side has its own encoding, which is remembered', async ({ dashboard, page }) => {
  const gbk = Buffer.from('cbb0c2ca0a', 'hex');
  const turns = [
    { prompt: 'Add', writes: { 'a.txt': gbk } },
    { prompt: 'Convert', writes: { 'a.txt': '税率\n\uFFFD\n' } },
  ];
  await dashboard.addSession({ title: 'Text', source: 'opencode', turns });
  await dashboard.open('/');
  await expect(page.getByText('Some bytes are not valid UTF-8')).toBeVisible();
  await page.getByRole('button', { name: 'View options' }).click();
  await page.getByLabel('Encoding before').selectOption('GB18030');
  await page.reload();
  await expect(page.locator('main .view-line', { hasText: '税率' })).toHaveCount(2);
  await expect(page.getByText('Some bytes are not valid')).toBeHidden();
});

test('uncovering one turn’s secret leaves the next covered, and a rewind says where the files went', async ({
  dashboard,
  page,
}) => {
  const turns = ['a', 'b'].map((key) => ({ prompt: `Key ${key}`, writes: { '.env': `KEY=${key}\n` } }));
  const { builder, turnIds, turn: add } = await dashboard.addSession({ title: 'Keys', turns });
  await builder.rewind(turnIds[1]);
  await add({ prompt: 'Key c', writes: { '.env': 'KEY=c\n' } });
  await dashboard.open('/');
  await expect(page.getByText('Files went back to #1')).toBeVisible();
  await page.getByRole('button', { name: 'Show contents' }).click();
  await expect(page.locator('main .view-line', { hasText: 'KEY=c' })).toBeVisible();
  await page.getByRole('link', { name: 'Key b' }).click();
  await expect(page.getByRole('button', { name: 'Show contents' })).toBeVisible();
});
