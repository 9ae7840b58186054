import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ringPng } from '../server/demo/sample-files.ts';
import { LIMITS } from '../shared/limits.ts';
import { diffOf } from './support/screen.ts';
import { expect, test } from './support/test.ts';

const GBK_HELLO = Uint8Array.of(0xc4, 0xe3, 0xba, 0xc3, 0x0a);
const numbered = (count: number) => Array.from({ length: count }, (_, index) => `line ${index}\n`).join('');

const FILES: Record<string, [before: string | Uint8Array, after: string | Uint8Array]> = {
  '.env': ['KEY=old\n', 'KEY=hunter2\n'],
  'data.bin': [Uint8Array.of(0, 1, 2), Uint8Array.of(0, 1, 3)],
  'end.txt': ['last\n', 'last'],
  'gbk.txt': ['hello\n', GBK_HELLO],
  'logo.png': [ringPng([255, 0, 0], 4), ringPng([0, 0, 255], 8)],
  'long.txt': [numbered(200), numbered(200).replace('line 100', '  line 100')],
  'run.bat': ['echo\n', '\uFEFFecho\r\n'],
};

test('shows each kind of file in the way that suits it', async ({ dashboard, page }) => {
  const writes = (side: 0 | 1) => Object.fromEntries(Object.entries(FILES).map(([name, sides]) => [name, sides[side]]));
  await dashboard.addSession({
    title: 'Odd files',
    source: 'dsh-dock',
    turns: [
      { prompt: 'Create', writes: writes(0) },
      { prompt: 'Change', writes: writes(1) },
    ],
  });
  await dashboard.open();
  const diff = diffOf(page);
  const show = (name: string) => page.getByRole('list', { name: 'Changed files' }).getByText(name).click();

  await test.step('a secret stays covered until asked for', async () => {
    await show('.env');
    await expect(diff).toContainText('This file may hold secrets');
    await expect(diff).not.toContainText('hunter2');
    await diff.getByRole('button', { name: 'Show contents' }).click();
    await expect(diff).toContainText('KEY=hunter2');
  });

  await test.step('a binary file gets a download', async () => {
    await show('data.bin');
    await expect(diff).toContainText('Binary file');
    const download = page.waitForEvent('download');
    await diff.getByRole('button', { name: 'Download after' }).last().click();
    expect([...readFileSync(await (await download).path())]).toEqual([0, 1, 3]);
  });

  await test.step('another encoding can be chosen', async () => {
    await show('gbk.txt');
    await expect(diff).toContainText('Some bytes are not valid UTF-8');
    await diff.getByRole('button', { name: 'View options' }).click();
    await page.getByLabel('Encoding after').selectOption('GB18030');
    await page.keyboard.press('Escape');
    await expect(diff).toContainText('你好');
  });

  await test.step('images are drawn side by side', async () => {
    await show('logo.png');
    await expect(diff.getByText(/^\d+ × \d+$/)).toHaveCount(2);
  });

  await test.step('changes that Monaco hides are named', async () => {
    await show('run.bat');
    await expect(diff).toContainText('Line endings: LF → CRLF · Byte order mark: none → UTF-8');
    await show('end.txt');
    await expect(diff).toContainText('The line break at the end of the file was removed');
  });

  await test.step('a change of indentation shows, with the rest folded, in either layout', async () => {
    await show('long.txt');
    await expect(diff.locator('.line-insert').first()).toBeVisible();
    await expect(diff.getByText(/\d+ hidden lines/).first()).toBeVisible();
    await diff.getByRole('button', { name: 'Show inline' }).click();
    await expect(diff.locator('.monaco-diff-editor')).not.toHaveClass(/side-by-side/);
  });
});

test('says why a side is not certain, and offers a very large file as a download', async ({ dashboard, page }) => {
  const { workspace } = await dashboard.addSession({
    title: 'Cart',
    turns: [
      { prompt: 'Create', writes: { 'cart.ts': 'a\n' } },
      {
        prompt: 'Generate it',
        writes: { 'cart.ts': Uint8Array.of(0xff, 0), 'big.log': 'x'.repeat(LIMITS.diffBytes + 1) },
      },
    ],
  });
  writeFileSync(join(workspace, 'cart.ts'), 'by hand\n');
  await dashboard.open();
  const files = page.getByRole('list', { name: 'Changed files' });
  await files.getByText('big.log').click();
  await expect(diffOf(page)).toContainText('Too large to compare here');
  await files.getByText('cart.ts').click();
  await expect(diffOf(page).locator('[data-side=after]')).toContainText(/(Inferred|Unknown).*[a-z]+ [a-z]+\.$/);
});
