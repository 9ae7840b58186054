import { describe, expect, it } from 'vitest';
import { launch } from '../../testing/built-command.ts';
import { snapshotFolder, tempFolder } from '../../testing/folders.ts';
import { git } from '../../testing/git-user.ts';
import { testHome } from '../../testing/running-app.ts';

describe('rewindow search and rewindow diff', () => {
  it('find a turn and print it for git, with terminal escapes as text', async () => {
    const home = testHome();
    await home.record('claude-code', 'Title \u001b[2J', [
      {
        prompt: 'Colour the 登录 banner \u001b]0;x\u0007',
        writes: { 'banner.txt': '\u001b[31mred\n', 'a.txt': '1\n' },
      },
      { prompt: 'Count on', writes: { 'a.txt': '2\n' } },
    ]);
    const run = (...args: string[]) =>
      launch(home.home, ['--home', home.home, '--data-dir', home.dataDir, ...args]).ended;

    const found = await run('search', '登录', 'banner', '--workspace', home.workspace, '--since', '2020-01-01');
    expect(found.stdout).toMatch(
      /Title \\u001b\[2J #1\n {2}prompt {2}Colour the 登录 banner \\u001b.*\n {2}path {4}banner\.txt\n$/,
    );
    const [{ sessionId, checkpointId }] = JSON.parse((await run('search', '登录', '--json')).stdout);
    expect((await run('diff', `${checkpointId}:after`, '--stat')).stdout).toBe('changed  +1  -1  a.txt\n');

    const { stdout } = await run('diff', sessionId);
    expect(stdout).not.toContain('\u001b');
    const copy = tempFolder();
    git(copy, ['apply'], Buffer.from(stdout));
    expect(snapshotFolder(copy)).toEqual(snapshotFolder(home.workspace));

    expect(await run('diff', 'nothing')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/No checkpoint or session has the id "nothing"\. Did you mean (\w+) (?!.*\1)/),
    });
    expect((await run('search', 'x', '--until', '2026-02-30')).stderr).toContain('YYYY-MM-DD');
  });
});
