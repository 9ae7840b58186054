import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { parse as parseSettings } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { listWorkspaces } from '../../shared/api/history.ts';
import { actions } from '../services/operations/testing/scene.ts';
import { adapterFor } from '../stores/registry.ts';
import { launch } from '../testing/built-command.ts';
import { snapshotFolder, tempFolder } from '../testing/folders.ts';
import { commitEverything, putFile } from '../testing/git-user.ts';
import { runningApp, testHome } from '../testing/running-app.ts';
import { hasPosixShell } from '../testing/system.ts';
import { hookCommand } from './install.ts';

const THEIRS = '{"hooks": [{"type": "command", "command": "say done"}]}';
const settingsOf = (file) =>
  parseSettings(readFileSync(file, 'utf8').replace('\uFEFF', ''), [], { allowTrailingComma: true });

test.each([
  ['empty', '{}\n'],
  ['on one line', '{"model":"模型","env":{"A":"1"}}'],
  ['with a mark, tabs, CRLF and a comment', '\uFEFF{\r\n\t// mine\r\n\t"model": "x", // why\r\n}\r\n'],
  [
    'with hooks of their own',
    `{\n    "hooks": {\n        "Stop": [${THEIRS}],\n        "PreToolUse": [${THEIRS}]\n    },\n    "z": 1\n}\n`,
  ],
])('settings that are %s keep all they had, and come back to the byte', async (_, text) => {
  const place = testHome({ a: 'a' });
  const file = join(place.home, '.claude', 'settings.json');
  putFile(place.home, '.claude/settings.json', text);
  const [untouched, { hooks: theirs = {}, ...others }] = [snapshotFolder(place.home), settingsOf(file)];
  const { run, plan } = actions(await runningApp(place));
  const request = { kind: 'protect', folders: [place.workspace] } as const;
  await plan(request);
  expect(snapshotFolder(place.home)).toEqual(untouched);
  await run(request);
  const { hooks, ...kept } = settingsOf(file);
  expect([kept, hooks.Stop.slice(0, -1), hooks.PreToolUse]).toEqual([others, theirs.Stop ?? [], theirs.PreToolUse]);
  expect(hooks.UserPromptSubmit).toMatchObject([{ hooks: [{ type: 'command', timeout: 13 }] }]);
  expect((await plan(request)).steps).toEqual([]);
  await run({ ...request, kind: 'unprotect' });
  expect(snapshotFolder(place.home)).toEqual(untouched);
});

test('protecting can be undone, also after the agent has changed its settings', async () => {
  const place = testHome({ a: 'a' });
  const app = await runningApp(place);
  const done = await actions(app).run({ kind: 'protect', folders: [place.workspace] });
  expect(await app.api.all(listWorkspaces)).toMatchObject([{ path: place.workspace, protected: true }]);
  const file = join(place.home, '.claude', 'settings.json');
  writeFileSync(file, JSON.stringify({ ...settingsOf(file), model: 'x' }));
  await actions(app).undo(done);
  expect([settingsOf(file), existsSync(join(place.home, '.gemini', 'settings.json'))]).toEqual([{ model: 'x' }, false]);
  expect(await app.api.all(listWorkspaces)).toEqual([]);
});

test('a home, a root, a store and broken settings are refused, and nothing changes', async () => {
  const place = testHome({ a: 'a' });
  putFile(place.home, '.claude/settings.json', '{"hooks": ');
  const untouched = snapshotFolder(place.home);
  const { plan } = actions(await runningApp(place));
  const causes = [
    [place.home, /home folder/],
    [parse(place.home).root, /root/],
    [join(place.home, '.claude'), /its own data/],
    [join(place.workspace, 'a'), /not a folder/],
    [place.workspace, /settings\.json.*not valid JSON/],
  ] as const;
  for (const [folder, cause] of causes)
    await expect(plan({ kind: 'protect', folders: [folder] })).rejects.toThrow(cause);
  expect(snapshotFolder(place.home)).toEqual(untouched);
});

test('the command previews what is left out, also for a folder inside a repository', async () => {
  const place = testHome({
    '.gitignore': 'dist\n',
    'other.txt': 'o',
    'app/a.txt': 'a',
    'app/dist/x': 'x',
    'app/id_rsa': 'k',
  });
  commitEverything(place.workspace);
  const untouched = snapshotFolder(place.workspace);
  const protect = (...flags) =>
    launch(place.home, ['protect', join(place.workspace, 'app'), ...flags, '--data-dir', place.dataDir]).ended;
  expect((await protect()).stdout).toMatch(/app: 1 file.*ignored: dist\/\n.*secrets by name: id_rsa\n.*add --yes/s);
  expect(await protect('--yes', '--include', 'id_rsa')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('2 files'),
  });
  expect(await protect('--remove', '--yes')).toMatchObject({ code: 0 });
  expect(await protect('--remove')).toMatchObject({ code: 2, stderr: expect.stringContaining('is not protected') });
  expect(snapshotFolder(place.workspace)).toEqual(untouched);
});

test.runIf(hasPosixShell)(
  'the hook runs from any folder name, falls back on another Node, and passes with none',
  () => {
    const dir = join(tempFolder(), `it's "a" $HOME; 目录!`);
    putFile(dir, 'hook.cjs', "require('fs').writeFileSync(__dirname + '/ran', ''); console.log('noise')");
    const command = hookCommand({ dir, source: 'claude-code', part: adapterFor('claude-code').hooks }, '/moved/node');
    const run = (PATH) => spawnSync('/bin/sh', ['-c', command], { env: { PATH }, encoding: 'utf8' });
    expect([run('/nowhere'), existsSync(join(dir, 'ran'))]).toMatchObject([
      { status: 0, stdout: '', stderr: '' },
      false,
    ]);
    expect([run(process.env.PATH), existsSync(join(dir, 'ran'))]).toMatchObject([
      { status: 0, stdout: '', stderr: '' },
      true,
    ]);
  },
);
