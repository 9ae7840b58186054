import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launch } from '../../testing/built-command.ts';
import { runningApp, testHome } from '../../testing/running-app.ts';

test('previews, names the way past a conflict, applies with --yes, and takes that back', async () => {
  const place = testHome({ 'a.txt': 'a0\n' });
  await place.record('claude-code', 'Work \u001b[31m', [
    { prompt: 'One', writes: { 'a.txt': 'a1\n' }, commands: ['pnpm add zod'] },
  ]);
  const file = join(place.workspace, 'a.txt');
  const app = await runningApp(place);
  const [{ id }] = await app.timeline('Work \u001b[31m');
  await app.close();
  const restore = (...args) =>
    launch(place.home, ['restore', ...args, '--home', place.home, '--data-dir', place.dataDir]).ended;

  const preview = await restore(id, '--undo', '--best-effort');
  expect(preview.stdout).toMatch(/write +a\.txt.*Will not be undone.*pnpm add zod.*pnpm install.*Add --yes/s);
  expect([preview.code, preview.stdout.includes('\u001b'), readFileSync(file, 'utf8')]).toEqual([0, false, 'a1\n']);

  writeFileSync(file, 'mine\n');
  expect(await restore(id, '--undo', '--yes')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/CONFLICT +a\.txt.*use --overwrite or --skip/),
  });
  const { operationId } = JSON.parse(
    (await restore(id, '--undo', '--overwrite', 'a.txt', '--best-effort', '--yes', '--json')).stdout,
  );
  expect(readFileSync(file, 'utf8')).toBe('a0\n');
  await restore('--take-back', operationId);
  expect(readFileSync(file, 'utf8')).toBe('mine\n');

  expect(await restore(id)).toMatchObject({ code: 2, stderr: expect.stringContaining('Say what to do') });
  expect(await restore(id, '--undo', 'a.txt')).toMatchObject({ code: 2, stderr: expect.stringContaining('--skip') });
});
