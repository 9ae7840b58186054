import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getProtection } from '../../shared/api/protection.ts';
import { actions } from '../services/operations/testing/scene.ts';
import { restoring } from '../services/restore/testing/restoring.ts';
import { ThreadWriter } from '../stores/codex/builder.ts';
import { ChatWriter } from '../stores/qwen-code/builder.ts';
import { launch } from '../testing/built-command.ts';
import { snapshotFolder } from '../testing/folders.ts';
import { putFile } from '../testing/git-user.ts';
import { runningApp, testHome } from '../testing/running-app.ts';
import { hookFile, protectedDirOf, storeOf } from './layout.ts';

test('Codex and Qwen Code get no hook where they are not installed', async () => {
  const place = testHome({ a: 'a' });
  await actions(await runningApp(place)).run({ kind: 'protect', folders: [place.workspace] });
  expect(['.codex', '.qwen'].filter((name) => existsSync(join(place.home, name)))).toEqual([]);
});

test('Codex’s trust step is explained before and after, and is left to the user', async () => {
  const place = testHome({ a: 'a' });
  putFile(place.home, '.codex/config.toml', 'model = "x"\n');
  const untouched = snapshotFolder(place.home);
  const protect = async (...flags) =>
    (await launch(place.home, ['protect', place.workspace, ...flags, '--data-dir', place.dataDir]).ended).stdout;
  expect(await protect()).toMatch(/Nothing was changed.*Hooks need review/s);
  expect(await protect('--yes')).toMatch(/Protected.*Hooks need review/s);
  expect(snapshotFolder(place.home)).toMatchObject(untouched);

  const app = await runningApp(place);
  const script = { uuid: randomUUID(), title: 'Work', workspace: place.workspace, atMs: Date.now() };
  await new ThreadWriter(place.home, script).turn({ prompt: 'Unseen', atMs: Date.now() + 60_000, commands: ['make'] });
  await app.rescan();
  expect((await app.api.call(getProtection)).problems).toMatchObject([
    { code: 'missed', detail: 'Codex', consent: { zh: expect.stringContaining('信任') } },
  ]);
  await actions(app).run({ kind: 'unprotect', folders: [place.workspace] });
  expect(readdirSync(join(place.home, '.codex'))).not.toContain('hooks.json');
});

test.each([
  ['codex', '.codex', 'hooks.json', ThreadWriter],
  ['qwen-code', '.qwen', 'settings.json', ChatWriter],
])(
  'a shell edit under %s is rewound exactly, after the agent has lost the session',
  async (source, folder, name, Writer) => {
    const place = testHome({ a: 'a0' });
    mkdirSync(join(place.home, folder));
    const app = await restoring(place, 'Script');
    await actions(app).run({ kind: 'protect', folders: [place.workspace] });
    expect(JSON.parse(readFileSync(join(place.home, folder, name), 'utf8')).hooks.Stop).toMatchObject([
      { hooks: [{ timeout: 13 }] },
    ]);
    const dir = protectedDirOf(place.dataDir);
    const writer = new Writer(place.home, {
      uuid: randomUUID(),
      title: '',
      workspace: place.workspace,
      atMs: Date.now() - 1000,
    });
    const hook = (hook_event_name, prompt?: string) => {
      const payload = {
        session_id: writer.nativeId,
        transcript_path: writer.transcript,
        cwd: place.workspace,
        hook_event_name,
        prompt,
      };
      spawnSync(process.execPath, [hookFile(dir), source], { input: JSON.stringify(payload) });
    };

    hook('UserPromptSubmit', 'Script');
    writer.begin('Script', Date.now() - 200);
    writer.shell('./script');
    app.write('a', 'a1');
    app.write('made.bin', Uint8Array.of(0, 255));
    if (source === 'qwen-code') hook('UserPromptSubmit', '');
    writer.end();
    hook('Stop');
    expect(readdirSync(storeOf(dir, place.workspace).snapshots)).toHaveLength(2);

    rmSync(join(place.home, folder), { recursive: true });
    await app.rescan();
    await app.run('rewind', 1);
    expect([app.read('a'), app.read('made.bin')]).toEqual(['a0', null]);
  },
);
