import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { writeDated } from '../../stores/support/building.ts';
import { launch } from '../../testing/built-command.ts';
import { tempVariables } from '../../testing/environment.ts';
import { snapshotFolder, tempFolder } from '../../testing/folders.ts';
import { commitEverything, putFile } from '../../testing/git-user.ts';
import { testHome } from '../../testing/running-app.ts';

const CHECK = `const fs = require('fs');
fs.writeFileSync('node_modules/cache', require('installed'));
process.exit(JSON.parse(fs.readFileSync('state.json', 'utf8')).code);`;

/** Each turn leaves the exit code that the check will have. */
async function project(codes: number[]) {
  const place = testHome({ '.gitignore': 'node_modules\n', 'check.cjs': CHECK, 'state.json': '{"code":0}\n' });
  commitEverything(place.workspace);
  putFile(place.workspace, 'node_modules/installed/index.js', 'module.exports = "here"');
  const turns = codes.map((code, at) => ({
    prompt: `第 ${at + 1} 步`,
    writes: { 'state.json': `{"code":${code},\n"at":${at}}\n` },
  }));
  const { session } = await place.record('claude-code', 'Work', turns);
  const scratch = tempFolder();
  const variables = tempVariables(scratch);
  const runIn = (cwd, ...words) =>
    launch(place.home, ['--home', place.home, '--data-dir', place.dataDir, ...words], variables, [], cwd).ended;
  const run = (...words) => runIn(place.workspace, ...words);
  const ids = async () =>
    JSON.parse((await run('log', '--json')).stdout)
      .map(({ id }) => id)
      .reverse();
  const bisect = (...flags) => run('bisect', ...flags, '--', process.execPath, 'check.cjs');
  return { ...place, session, scratch, run, runIn, ids, bisect };
}

describe('bisect', () => {
  it('names the turn that broke it, past older failures, and touches nothing in the workspace', async () => {
    const { workspace, scratch, bisect, ids } = await project([1, 0, 0, 0, 0, 1, 1, 1]);
    const untouched = snapshotFolder(workspace);
    const [{ code, stdout }, { 5: id }] = [await bisect(), await ids()];
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(`^${id} is the first bad turn\n.*\n  第 6 步\n  http://127.*/checkpoints/${id}`),
    ]);
    expect([snapshotFolder(workspace), readdirSync(scratch)]).toEqual([untouched, []]);
  });

  it('lists the candidates where a state is skipped, and stops at a code from 128', async () => {
    const skipping = await project([0, 125, 1]);
    const { code, stdout } = await skipping.bisect('--json');
    expect([code, JSON.parse(stdout)]).toEqual([
      2,
      { checkpointId: null, guessed: false, candidates: (await skipping.ids()).slice(1) },
    ]);
    expect(await (await project([0, 130])).bisect()).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('ended with 130'),
    });
  });

  it('tries guesses only when asked to, and then says so', async () => {
    const { workspace, tick, bisect, ids } = await project([0, 1, 1]);
    writeDated(join(workspace, 'notes.txt'), 'Written afterwards', tick());
    expect(await bisect()).toMatchObject({ code: 1, stderr: expect.stringContaining('--best-effort tries guesses') });
    const { code, stdout } = await bisect('--best-effort', '--json');
    expect([code, JSON.parse(stdout)]).toMatchObject([0, { checkpointId: (await ids())[1], guessed: true }]);
  });

  it('blames no turn for a break by hand, whose earlier states it would have to guess', async () => {
    const { workspace, session, tick, bisect } = await project([0]);
    writeDated(join(workspace, 'check.cjs'), 'process.exit(1)', tick());
    await session.turn({ prompt: 'Innocent', writes: { 'other.txt': 'x' }, atMs: tick() });
    const { code, stderr } = await bisect();
    expect([code, stderr]).toEqual([
      1,
      expect.stringMatching(/Skipping the state .*not known for certain: check\.cjs/),
    ]);
  });
});

describe('names', () => {
  it('knows the workspace from a folder below it or a link to it, and takes "last" and the start of an id', async () => {
    const { home, workspace, session, run, runIn, ids } = await project([0, 1]);
    mkdirSync(join(workspace, 'src'));
    symlinkSync(workspace, join(home, 'link'), 'junction');
    const [first, second] = await ids();
    expect((await runIn(join(home, 'link', 'src'), 'log', '../state.json')).stdout).toMatch(
      new RegExp(`^${second.slice(0, 8)}  .* 第 2 步\n${first.slice(0, 8)}  .* 第 1 步\n$`),
    );
    expect((await run('diff', 'last')).stdout).toContain('+{"code":1,');
    expect((await run('diff', first.slice(0, 6))).stdout).toContain('-{"code":0}');
    expect((await run('diff', '--stat')).stdout).toMatch(/^changed +\+2 +-1 +state.json\n$/);
    expect((await run('list', session.nativeId)).stdout).toContain(second);
    expect((await run('blame', 'state.json')).stdout).toMatch(/第 2 步 +2 +"at":1\}\n$/);
    expect((await run('search', '-S', '"code":1')).stdout).toContain('added   state.json: {"code":1,');
    await run('restore', 'last', '--undo', '--yes');
    expect(readFileSync(join(workspace, 'state.json'), 'utf8')).toContain('"at":0');
  });

  it('answers a wrong id, store or folder with the near matches', async () => {
    const { home, run, runIn, ids } = await project([0]);
    const [id] = await ids();
    expect(await run('diff', `${id.slice(0, 7)}z`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`Did you mean ${id} (#1 第 1 步)`),
    });
    expect((await run('list', '--source', 'claude')).stdout).toContain('Work');
    expect(await run('list', '--source', 'clod')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('claude-code'),
    });
    expect((await runIn(home, 'log')).stderr).toMatch(/No agent has worked in .* Did you mean .*shop/);
  });
});
