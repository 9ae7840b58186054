import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launch } from '../../testing/built-command.ts';
import { snapshotFolder } from '../../testing/folders.ts';
import { testHome } from '../../testing/running-app.ts';

async function homeWithDeletedSession() {
  const place = testHome({ 'a.txt': 'x'.repeat(5000) });
  const { session } = await place.record('claude-code', 'Gone', [
    { prompt: 'Red \u001b[31m text', writes: { 'a.txt': 'a1\n' } },
  ]);
  await session.delete();
  const start = (...args: string[]) => launch(place.home, [...args, '--home', place.home, '--data-dir', place.dataDir]);
  const run = (...args: string[]) => start(...args).ended;
  const json = async (...args: string[]) => JSON.parse((await run(...args, '--json')).stdout);
  return { store: join(place.home, '.claude'), start, run, json };
}

test('clean is a preview unless told --yes, and usage shows where the bytes went', async () => {
  const { store, run, json } = await homeWithDeletedSession();
  const before = snapshotFolder(store);
  const usage = await run('usage');
  expect(usage.stdout).toMatch(/Claude Code .*\n[\s\S]*Reclaimable +5 kB/);
  const preview = await run('clean');
  expect(preview.stdout).toMatch(/To move to the trash:\n +5 kB .*\n.*add --yes/);
  expect(usage.stdout + preview.stdout).not.toContain('\u001b');
  expect(snapshotFolder(store)).toEqual(before);

  expect((await run('clean', '--yes')).stdout).toContain('Moved 5 kB to the trash');
  expect(await json('usage')).toMatchObject({ reclaimableBytes: 0, agents: [{ categories: { checkpoints: 0 } }] });
  expect(await run('clean', '--retention', 'abc')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('takes no session'),
  });
});

test('both go through a server that is running', async () => {
  const { start, json } = await homeWithDeletedSession();
  await start('--no-open', '--port', '0').link();
  const { reclaimableBytes: freedBytes, sessions } = await json('usage');
  expect(await json('clean', sessions[0].id, '--yes')).toMatchObject({ freedBytes, operationId: expect.any(String) });
  expect(await json('clean', '--empty-trash')).toMatchObject({ final: true, operationId: null });
  await json('clean', '--empty-trash', '--yes');
  expect((await json('usage')).trashBytes).toBe(0);
});
