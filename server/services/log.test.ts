import { readdirSync, readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { getStatus } from '../../shared/api/status.ts';
import { launch } from '../testing/built-command.ts';
import { tempFolder } from '../testing/folders.ts';
import { runningApp, testHome } from '../testing/running-app.ts';
import { Job } from './job.ts';
import { Log } from './log.ts';

test('a failure in the background reaches the status, and the log without what its message quotes', async () => {
  const app = await runningApp(testHome());
  const quiet = vi.spyOn(console, 'error').mockReturnValue();
  new Job('pinning', app.services.log, { settleMs: 0 }, async () => JSON.parse('my secret prompt')).soon();
  await vi.waitFor(() => expect(app.failures.splice(0)).toHaveLength(1), 60_000);
  quiet.mockRestore();
  const { failures, logFile } = await app.api.call(getStatus);
  expect(failures).toMatchObject([{ during: 'pinning', message: expect.stringContaining('my secret') }]);
  await app.close();
  expect(readFileSync(logFile, 'utf8')).toMatch(/"type":"SyntaxError".*log\.test\.ts.*pinning failed/);
  expect(readFileSync(logFile, 'utf8')).not.toContain('secret');
});

test('the log rotates, and keeps three files', async () => {
  const dataDir = tempFolder();
  const log = new Log(dataDir, false, () => {});
  for (let line = 0; line < 50; line++) log.info('x'.repeat(100_000));
  await log.close();
  expect(readdirSync(dataDir).sort()).toEqual(['rewindow.log', 'rewindow.log.1', 'rewindow.log.2']);
});

test('--verbose logs requests by their route alone, and shows that a list measures nothing', async () => {
  const place = testHome();
  await place.record('claude-code', 'Work', [{ prompt: 'Find the needle', writes: { 'a.txt': '1\n' } }]);
  const run = (...args) => launch(place.home, [...args, '--verbose', '--data-dir', place.dataDir]).ended;
  const { stdout, stderr } = await run('search', 'needle');
  expect([stdout, stderr]).toEqual([
    expect.stringContaining('needle'),
    expect.stringContaining('"route":"/api/search"'),
  ]);
  const logged = readFileSync(`${place.dataDir}/rewindow.log`, 'utf8');
  expect(logged).toContain('/api/search');
  expect(logged).not.toMatch(new RegExp(`needle|${readFileSync(`${place.dataDir}/token`, 'utf8')}`));

  const app = await runningApp(place);
  await app.session('Work');
  expect(app.services.meter.last).toBeUndefined();
});
