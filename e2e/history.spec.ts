import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { takesAnyName } from '../server/testing/system.ts';
import { diffOf, promptOf, sessionsOf, timelineOf } from './support/screen.ts';
import { expect, test } from './support/test.ts';

const write = (prompt: string, text: string) => ({ prompt, writes: { 'cart.ts': text } });

test('goes from the printed link to the newest diff, and sees a new turn arrive', async ({ dashboard, page }) => {
  await dashboard.addSession({ title: 'Older work', workspace: 'blog', turns: [write('Start', 'a\n')] });
  const { turn } = await dashboard.addSession({
    title: 'Cart',
    turns: [write('Add a total', 'let total = 1;\n'), write('Double it', 'let total = 2;\n'), { prompt: 'Thanks' }],
  });
  await dashboard.start();
  await page.goto(dashboard.link);

  await expect(promptOf(page)).toHaveText('#2 Double it');
  await expect(diffOf(page).locator('.original')).toContainText('let total = 1;');
  await expect(diffOf(page).locator('.editor.modified')).toContainText('let total = 2;');
  await expect(diffOf(page).locator('.line-insert').first()).toBeVisible();
  expect(page.url()).not.toMatch(/token|cart/);

  await turn(write('Triple it', 'let total = 3;\n'));
  const arrived = timelineOf(page).getByRole('link', { name: /#4 ?Triple it/ });
  await expect(arrived).toContainText('+1');
  await expect(promptOf(page)).toHaveText('#2 Double it');
  await arrived.click();
  await page.reload();
  await expect(diffOf(page).locator('.editor.modified')).toContainText('let total = 3;');
});

test('draws a rewind as a branch, folds empty turns and owns up to shell commands', async ({ dashboard, page }) => {
  await dashboard.addSession({ title: 'Deploy', turns: [{ prompt: 'Ship it', commands: ['make', 'make deploy'] }] });
  const { builder, turnIds, turn } = await dashboard.addSession({
    title: 'Cart',
    turns: [write('Add a total', 'a\n'), { prompt: 'Explain' }, { prompt: 'Go on' }, write('Try Redis', 'b\n')],
  });
  await builder.rewind?.(turnIds[3] as string);
  await turn(write('Use a map', 'c\n'));
  await dashboard.open();

  const timeline = timelineOf(page);
  await expect(timeline.getByRole('link', { name: /Try Redis/ })).toContainText('Abandoned');
  await expect(timeline).toContainText('Rewound to the end of #3');
  await expect(timeline).not.toContainText('Explain');
  await timeline.getByRole('button', { name: '2 turns changed nothing' }).click();
  await timeline.getByRole('link', { name: /Explain/ }).click();
  await expect(page.getByText('This turn changed no file')).toBeVisible();

  await sessionsOf(page)
    .getByRole('link', { name: /Deploy/ })
    .click();
  await expect(timeline).toContainText('2 shell commands, none checkpointed');
  await expect(page.getByRole('region', { name: 'Checkpoint' })).toContainText('make deploy');
  await expect(page.getByRole('main')).not.toContainText('No changes');
});

test('counts and filters checkpoints, and groups and filters sessions', async ({ dashboard, page, context }) => {
  const gone = await dashboard.addSession({
    title: 'Logo',
    source: 'dsh-dock',
    workspace: 'blog',
    turns: [write('Draw a logo', 'o\n')],
  });
  await gone.builder.delete();
  const { builder } = await dashboard.addSession({
    title: 'Cart',
    turns: [write('Add a total', 'a\n'), write('Round it', 'b\n')],
  });
  await dashboard.start();
  const [newest] = (await dashboard.api('GET', '/checkpoints')).items;
  await dashboard.api('PUT', `/checkpoints/${newest.id}/pin`);
  await dashboard.open('/history');

  const overview = page.getByRole('list', { name: 'Checkpoints' });
  await expect(page.getByRole('link', { name: 'All 3' })).toHaveAttribute('aria-current', 'page');
  await expect(overview.getByRole('link')).toHaveText([/Cart/, /Round it/, /Add a total/, /blog/, /Draw a logo/]);
  await page.getByRole('link', { name: 'Pinned 1', exact: true }).click();
  await expect(overview.getByRole('link')).toHaveText([/Cart/, /Round it/]);
  await overview.getByRole('link', { name: /Round it/ }).click();

  await page.getByRole('button', { name: '2 turns' }).click();
  await page.getByRole('menuitemradio', { name: /Pinned/ }).click();
  await expect(timelineOf(page).getByRole('link')).toHaveText([/Round it/]);
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.getByRole('button', { name: 'Copy resume command' }).click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain(`--resume ${builder.nativeId}`);

  const choose = async (name: string) => {
    await page.getByRole('button', { name: 'Group and filter sessions' }).click();
    await page.getByRole('menuitemradio', { name, exact: true }).click();
  };
  const rows = sessionsOf(page).getByRole('listitem');
  await choose('Workspace');
  await expect(rows).toHaveText([/^~.shop$/, /Cart/, /^~.blog$/, /DSH/]);
  await choose('Deleted');
  await expect(rows).toHaveText([/blog/, /DSH/]);
  await page.getByRole('button', { name: 'Clear the filter Deleted' }).click();
  await choose('Claude Code');
  await expect(rows).toHaveText([/shop/, /Cart/]);

  await page.getByRole('link', { name: 'Activity' }).click();
  await expect(page).toHaveURL(/\/activity\?listSource=claude-code$/);
  await page.reload();
  await expect(rows).toHaveText([/shop/, /Cart/]);
});

test('does not say that a turn changed nothing when only its record is missing', async ({ dashboard, page }) => {
  const turns = [write('Draw a logo', 'o\n'), { prompt: 'Only a question' }];
  const gone = await dashboard.addSession({ title: 'Logo', turns });
  await gone.builder.delete();
  await dashboard.addSession({
    title: 'Cart',
    source: 'dsh-dock',
    turns: [write('Add a total', 'a\n'), { prompt: 'Explain it' }, write('Round it', 'c\n')],
  });
  await dashboard.addSession({ title: 'Tax', source: 'dsh-dock', turns: [write('Add the tax', 'b\n')] });
  const records = join(dashboard.home, '.dsh', 'edit-checkpoints');
  for (const name of readdirSync(records, { recursive: true, encoding: 'utf8' })) {
    const file = join(records, name);
    if (name.endsWith('.json') && readFileSync(file, 'utf8').includes('Add a total')) rmSync(file);
  }
  await dashboard.open('/history');

  const row = (name: RegExp) => page.getByRole('list', { name: 'Checkpoints' }).getByRole('link', { name });
  await expect(row(/Add a total/)).toContainText('Changes unknown');
  await expect(row(/Explain it/)).toContainText('No changes');
  await row(/#1.*Draw a logo/).click();
  await expect(page.getByText('The store does not have this turn’s content')).toBeVisible();
});

test('lists a conversation once, with a switch between the stores that recorded it', async ({ dashboard, page }) => {
  const session = { title: 'Cart', uuid: randomUUID(), atMs: Date.now() - 86_400_000 };
  for (const source of ['dsh-dock', 'dsh-snapshots']) {
    await dashboard.addSession({ ...session, source, turns: [write('Add a total', 'let total;\n')] });
  }
  await dashboard.open();

  await expect(sessionsOf(page).getByRole('link')).toHaveCount(1);
  const { items } = await dashboard.api('GET', '/sessions');
  expect(items).toHaveLength(2);
  for (const { id } of items) {
    await page.getByLabel('Recorded by').selectOption(id);
    await expect(page).toHaveURL(new RegExp(`/sessions/${id}\\?checkpoint=`));
    await expect(diffOf(page)).toContainText('let total;');
  }
});

test('keeps HTML in titles, prompts, commands and file names as text', async ({ dashboard, page }) => {
  const html = '<img src=x onerror=alert(1)> $t(cancel) {{count}}';
  const name = takesAnyName ? '<img src=x onerror=alert(2)>.html' : '&lt;b&gt;.html';
  await dashboard.addSession({
    title: `Title ${html}`,
    turns: [{ prompt: `Prompt ${html}`, commands: [`echo '${html}'`], writes: { [name]: `${html}\n` } }],
  });
  await dashboard.open();

  await expect(page.getByRole('heading', { level: 1 })).toHaveText(`Title ${html}`);
  await expect(page).toHaveTitle(`Title ${html} · Rewindow`);
  await expect(promptOf(page)).toHaveText(`#1 Prompt ${html}`);
  await expect(page.getByRole('list', { name: 'Changed files' })).toContainText(name);
  await expect(diffOf(page)).toContainText(html);
  await page.getByRole('button', { name: '1 command', exact: true }).click();
  await expect(page.getByRole('dialog')).toContainText(html);
  await expect(page.locator('img[src=x]')).toHaveCount(0);

  await page.getByRole('link', { name: 'History', exact: true }).click();
  await expect(page.getByRole('list', { name: 'Checkpoints' })).toContainText(`Prompt ${html}`);
  await expect(page.locator('img[src=x]')).toHaveCount(0);
});

test('draws only the visible part of a long timeline, and finds an old turn by its link', async ({
  dashboard,
  page,
}) => {
  const turns = Array.from({ length: 150 }, (_, index) => write(`Step ${index + 1}.`, `${index}\n`));
  await dashboard.addSession({ title: 'Long', turns });
  await dashboard.start();
  const { items } = await dashboard.api('GET', '/checkpoints?limit=150');
  await dashboard.open(`/checkpoints/${items.at(-3).id}`);

  await expect(timelineOf(page).getByRole('link', { name: /Step 3\./ })).toBeInViewport();
  expect(await timelineOf(page).getByRole('listitem').count()).toBeLessThan(50);
});
