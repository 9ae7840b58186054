import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pinSession } from '../../../shared/api/pins.ts';
import { scene } from '../../services/operations/testing/scene.ts';
import { launch } from '../../testing/built-command.ts';
import { snapshotFolder } from '../../testing/folders.ts';
import { runningApp } from '../../testing/running-app.ts';

test('doctor finds damage in the vault and in state.db, and says what to do', async () => {
  const place = await scene('claude-code');
  const app = await runningApp(place);
  await app.api.call(pinSession, { params: { id: (await app.session('Live')).id } });
  await app.close();
  const run = (...args) => launch(place.home, [...args, '--data-dir', place.dataDir]).ended;
  expect(await run('doctor')).toMatchObject({ code: 0, stdout: expect.stringContaining('Everything is in order.') });

  const vault = join(place.dataDir, 'vault');
  const [damaged, missing] = Object.keys(snapshotFolder(vault)).map((path) => join(vault, path));
  writeFileSync(damaged, 'rot');
  rmSync(missing);
  const sick = await run('doctor');
  expect(sick).toMatchObject({ code: 1, stdout: expect.stringContaining(`${damaged} is damaged.`) });
  for (const [, id] of sick.stdout.matchAll(/"rewindow pin (\w+)"/g)) await run('pin', id);
  expect(await run('doctor')).toMatchObject({ code: 0 });

  const state = join(place.dataDir, 'state.db');
  writeFileSync(state, 'not a database'.repeat(100));
  const { code, stdout } = await run('doctor', '--json');
  expect(code).toBe(1);
  expect(JSON.parse(stdout).findings).toEqual(
    expect.arrayContaining([
      { area: 'stores', level: 'ok', message: expect.stringMatching(/^claude-code .*sessions: 2/) },
      { area: 'stores', level: 'ok', message: expect.stringMatching(/^Nothing to read in .*\.dsh, .*\.gemini/) },
      { area: 'state', level: 'error', message: expect.stringContaining('Put back a copy') },
      { area: 'vault', level: 'ok', message: 'Objects checked: 8.' },
    ]),
  );
  expect(readFileSync(state, 'utf8')).toBe('not a database'.repeat(100));
});
