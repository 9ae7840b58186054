// `npm run check:install`: installs the package outside the checkout, from a tarball and from the last commit,
// and has each copy serve the demo and protect a workspace. It takes minutes where better-sqlite3 has to be compiled.
import assert from 'node:assert/strict';
import { execFileSync, execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { ApiClient } from '../server/cli/api-client.ts';
import { packageFile, version } from '../server/package-files.ts';
import { SNAPSHOT_SUFFIX } from '../server/protection/layout.ts';
import { writeDated } from '../server/stores/support/building.ts';
import { getCheckpoint, listCheckpoints } from '../shared/api/history.ts';
import { rescan } from '../shared/api/status.ts';

function npm(cwd: string, ...args: string[]): void {
  const cli = process.env.npm_execpath;
  assert(cli, 'Start this with "npm run check:install".');
  // Unoptimised, SQLite compiles in a third of the time.
  const env = { ...process.env, CFLAGS: '-O0', CXXFLAGS: '-O0' };
  execFileSync(process.execPath, [cli, ...args, '--loglevel=error'], { cwd, env, stdio: 'inherit' });
}

async function checkDemo(link: URL): Promise<void> {
  const token = link.searchParams.get('token') ?? '';
  const api = ApiClient.overHttp({ origin: link.origin, token });
  assert.equal((await api.call(rescan)).problemCount, 0);
  const changed = await api.all(listCheckpoints, { query: { changed: true } });
  assert(changed.length > 0, 'The demo has no checkpoint.');
  for (const { id } of changed) assert((await api.call(getCheckpoint, { params: { id } })).files.length > 0);
  const get = (path: string) => fetch(new URL(path, link), { headers: { authorization: `Bearer ${token}` } });
  const script = /<script[^>]* src="([^"]+)"/.exec(await (await get('/')).text())?.[1];
  assert(script && (await get(script)).ok, "The dashboard's script is missing.");
}

/** Runs the hook as an agent would, and expects its snapshot. */
function checkProtect(command: string, home: string): void {
  const [workspace, settings, dataDir] = [
    join(home, 'project'),
    join(home, '.claude', 'settings.json'),
    join(home, 'data'),
  ];
  writeDated(join(workspace, 'a.txt'), 'a\n', Date.now());
  writeDated(settings, '{}', Date.now());
  const options = { cwd: workspace, env: { PATH: process.env.PATH, HOME: home, USERPROFILE: home } };
  execFileSync(command, ['protect', '--yes', '--data-dir', dataDir], options);
  const hook = JSON.parse(readFileSync(settings, 'utf8')).hooks.Stop[0].hooks[0].command;
  const transcript = join(home, '.claude', 'projects', 'project', 'one.jsonl');
  writeDated(transcript, '', Date.now());
  const payload = { hook_event_name: 'Stop', session_id: 'one', cwd: workspace, transcript_path: transcript };
  execSync(hook, { ...options, input: JSON.stringify(payload) });
  const files = readdirSync(join(dataDir, 'protected'), { recursive: true, encoding: 'utf8' });
  assert.equal(files.filter((file) => file.endsWith(SNAPSHOT_SUFFIX)).length, 1);
}

async function checkInstall(folder: string, specifier: string): Promise<void> {
  const home = join(folder, 'home');
  mkdirSync(home, { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{}');
  npm(folder, 'install', specifier, '--no-audit', '--no-fund');
  const command = join(folder, 'node_modules', '.bin', 'rewindow');
  checkProtect(command, home);
  const server = spawn(command, ['--demo', '--no-open'], {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home, USERPROFILE: home },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(server, 'exit');
  try {
    const { value: line } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
    await checkDemo(new URL(/http:\S+/.exec(line)?.[0] ?? assert.fail('It printed no address.')));
    console.log(`${specifier} serves the demo and protects a workspace.`);
  } finally {
    server.kill();
    await exited;
  }
}

const scratch = mkdtempSync(join(tmpdir(), 'rewindow-install-'));
try {
  npm(packageFile(), 'pack', '--pack-destination', scratch);
  await checkInstall(join(scratch, 'tarball'), join(scratch, `rewindow-${version}.tgz`));
  await checkInstall(join(scratch, 'git'), `git+${pathToFileURL(packageFile())}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
