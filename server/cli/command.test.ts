import { mkdirSync, readdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { getCheckpoint, listCheckpoints, listSessions } from '../../shared/api/history.ts';
import { getStatus, rescan } from '../../shared/api/status.ts';
import { foldersIn } from '../services/operations/testing/scene.ts';
import { adapters } from '../stores/registry.ts';
import { launch } from '../testing/built-command.ts';
import { tempVariables } from '../testing/environment.ts';
import { snapshotFolder, tempFolder } from '../testing/folders.ts';
import { testHome } from '../testing/running-app.ts';
import { hasModes, hasSignals, isLinux, isWindows } from '../testing/system.ts';
import { ApiClient } from './api-client.ts';

const SERVE = ['--no-open', '--port', '0'];
const apiAt = (link) => ApiClient.overHttp({ origin: link.origin, token: link.searchParams.get('token') });

async function homeWithSession(title = 'Cart') {
  const place = testHome();
  await place.record('claude-code', title, [{ prompt: 'Add a total', writes: { 'cart.ts': 'let total;\n' } }]);
  return { ...place, flags: ['--home', place.home, '--data-dir', place.dataDir] };
}

describe('serve', () => {
  it.each(['SIGINT', 'SIGTERM'])('prints one line, and ends on %s with a page listening', async (signal) => {
    const { home, dataDir, flags } = await homeWithSession();
    const server = launch(home, ['serve', ...SERVE, ...flags]);
    const link = await server.link();
    const headers = { authorization: `Bearer ${link.searchParams.get('token')}`, accept: 'text/event-stream' };
    expect((await fetch(new URL('/api/events', link), { headers })).status).toBe(200);
    server.child.kill(signal);

    expect(await server.ended).toEqual({
      code: hasSignals ? 0 : null,
      stdout: `Rewindow is running at ${link}\n`,
      stderr: '',
    });
    expect(link.href).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{43}$/);
    if (hasModes) expect(statSync(dataDir).mode & 0o777).toBe(0o700);
  });

  it('sends a second instance to the first, and takes over with the same token after a kill', async () => {
    const { home, flags } = await homeWithSession();
    const first = launch(home, [...SERVE, ...flags]);
    const link = await first.link();
    expect(await launch(home, [...SERVE, ...flags]).ended).toMatchObject({
      code: 0,
      stdout: `Rewindow is already running at ${link}\n`,
    });

    first.child.kill('SIGKILL');
    await first.ended;
    const next = await launch(home, [...SERVE, ...flags]).link();
    expect(next.search).toBe(link.search);
    expect(await apiAt(next).call(rescan)).toMatchObject({ indexing: false, sessionCount: 1 });
  });

  it('names the fix for a busy port', async () => {
    const { home, flags } = await homeWithSession();
    const { port } = await launch(home, [...SERVE, ...flags]).link();
    const second = await launch(home, ['--no-open', '--port', port, '--data-dir', tempFolder()]).ended;
    expect(second.code).toBe(1);
    expect(second.stderr).toContain(`Port ${port} is in use by another program. Pass --port`);
  });

  it('names the fix for a native module that will not load', async () => {
    const { home, flags } = await homeWithSession();
    const preload = join(tempFolder(), 'other-node.cjs');
    writeFileSync(
      preload,
      "process.dlopen = () => { throw Object.assign(new Error('wrong ABI'), { code: 'ERR_DLOPEN_FAILED' }); };",
    );
    const { code, stderr } = await launch(home, [...SERVE, ...flags], {
      NODE_OPTIONS: `--require ${JSON.stringify(preload)}`,
    }).ended;
    expect([code, stderr]).toEqual([1, expect.stringContaining('run "npm ci"')]);
  });

  it.each([
    [['--port', 'eighty'], 'A port is a number'],
    [['--home', 'no-such-folder'], 'is not a folder'],
    [['--demo', '--home', '.'], 'takes no --home'],
    [['lsit'], 'rewindow --help'],
  ])('refuses %j and creates nothing', async (args, message) => {
    const home = tempFolder();
    const { code, stderr } = await launch(home, [...args, '--no-open']).ended;
    expect(code).toBeGreaterThan(0);
    expect(stderr).toContain(message);
    expect(readdirSync(home)).toEqual([]);
  });

  it('serves a demo with every store in it, and leaves nothing behind', async () => {
    const [home, scratch] = [tempFolder(), tempFolder()];
    const server = launch(home, ['--demo', '--no-open'], tempVariables(scratch));
    const api = apiAt(await server.link());
    await api.call(rescan);
    const sessions = await api.all(listSessions);
    const checkpoints = await api.all(listCheckpoints);
    for (const { id } of checkpoints) await api.call(getCheckpoint, { params: { id } });

    expect(new Set(sessions.map(({ source }) => source))).toEqual(new Set(adapters.map(({ info }) => info.source)));
    expect(sessions.some(({ state }) => state === 'deleted')).toBe(true);
    expect(sessions.some(({ title }) => /\p{Script=Han}/u.test(title))).toBe(true);
    expect(checkpoints.some(({ abandoned }) => abandoned)).toBe(true);
    expect(await api.call(getStatus)).toMatchObject({ demo: true, problemCount: 0 });
    server.child.kill();
    await server.ended;
    // PowerShell, which lists the processes on Windows, keeps a cache in the home.
    expect(readdirSync(home).filter((name) => !isWindows || name !== 'AppData')).toEqual([]);
    if (hasSignals) expect(readdirSync(scratch)).toEqual([]);
  });
});

describe('where it looks', () => {
  const titles = async (home, args, variables?) =>
    JSON.parse((await launch(home, ['list', '--json', ...args], variables).ended).stdout).map(({ title }) => title);

  it("honours the agent's variables, unless a home is named", async () => {
    const { home } = await homeWithSession();
    const moved = join(tempFolder(), '配置');
    renameSync(join(home, '.claude'), moved);
    expect(await titles(home, [], { CLAUDE_CONFIG_DIR: moved })).toEqual(['Cart']);
    expect(await titles(home, ['--home', home], { CLAUDE_CONFIG_DIR: moved })).toEqual([]);
  });

  it('reads several homes, writes to none, and keeps their data apart from the default', async () => {
    const [own, a, b] = [tempFolder(), await homeWithSession('A'), await homeWithSession('B')];
    const untouched = [snapshotFolder(a.home), snapshotFolder(b.home)];
    const dataHome = join(own, 'data');
    mkdirSync(dataHome);
    const found = await titles(own, ['--home', a.home, '--home', b.home], { XDG_DATA_HOME: dataHome });
    expect(found.sort()).toEqual(['A', 'B']);
    expect([snapshotFolder(a.home), snapshotFolder(b.home)]).toEqual(untouched);
    // Only Linux goes by that variable; the others have a place of their own in the home.
    const made = foldersIn(isLinux ? dataHome : own).map((folder) => basename(folder));
    expect(made.filter((name) => name.startsWith('rewindow'))).toEqual(['rewindow-homes']);
  });
});

describe('list', () => {
  it('prints terminal escapes as text, the same with a server up or not', async () => {
    const { home, flags } = await homeWithSession('\u001b[2J\u009bCart\u202e');
    const alone = await launch(home, ['list', ...flags]).ended;
    expect(alone.stdout).toContain('\\u001b[2J\\u009bCart\\u202e\n');
    await launch(home, [...SERVE, ...flags]).link();
    expect(await launch(home, ['list', ...flags]).ended).toEqual(alone);
  });
});
