import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { packageFile } from '../../server/package-files.ts';
import { hookFile, protectedDirOf } from '../../server/protection/layout.ts';
import { walkFiles } from '../../server/workers/measuring/walk.ts';
import type { Bench } from '../bench.ts';
import { percentile, timed } from '../report.ts';

const TURNS = 11;
const TARGET_FILES = 20_000;
const SESSION = '0b5e7a52-1c1d-4c56-9d3e-5f0a4b1c2d3e';

const nameOf = (number: number): string =>
  `packages/p${Math.floor(number / 1000)}/src/m${Math.floor(number / 25) % 40}/f${number}.ts`;
const textOf = (number: number): string =>
  `// ${createHash('shake256', { outputLength: 300 }).update(`${number}`).digest('hex')}\n`.repeat(6);

function diskBytesIn(folder: string): number {
  let sizeBytes = 0;
  walkFiles(folder, new Set(), (_, { blocks, size }) => {
    sizeBytes += blocks * 512 || size;
  });
  return sizeBytes;
}

export async function measureHook(bench: Bench, fileCount: number): Promise<void> {
  const [home, dataDir] = [bench.emptyFolder(), bench.emptyFolder()];
  const [workspace, transcript] = [join(home, 'shop'), join(home, '.claude', 'projects', 'shop', `${SESSION}.jsonl`)];
  const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home };
  const run = (program: string, words: string[], input = '') =>
    timed(async () => execFileSync(program, words, { cwd: workspace, env, input }));
  for (let number = 0; number < fileCount; number++) {
    mkdirSync(dirname(join(workspace, nameOf(number))), { recursive: true });
    writeFileSync(join(workspace, nameOf(number)), textOf(number));
  }
  mkdirSync(dirname(transcript), { recursive: true });
  // Git reads a file again while it is no older than the index.
  await sleep(1100);
  const author = ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0'];
  for (const words of [
    ['init', '-q'],
    ['add', '-A'],
    [...author, 'commit', '-qm', 'Start'],
  ])
    await run('git', words);
  const protectMs = await run(process.execPath, [
    packageFile('dist/server/cli/main.js'),
    'protect',
    '--yes',
    '--home',
    home,
    '--data-dir',
    dataDir,
  ]);

  const dir = protectedDirOf(dataDir);
  const hook = (event: string, cwd = workspace, flags: string[] = []) =>
    run(
      process.execPath,
      [...flags, hookFile(dir), 'claude-code'],
      JSON.stringify({ hook_event_name: event, session_id: SESSION, transcript_path: transcript, cwd }),
    );
  const empty = join(home, 'empty.cjs');
  writeFileSync(empty, '');
  const firstBytes = diskBytesIn(dir);
  const times: Record<'node' | 'status' | 'start' | 'end' | 'outside', number[]> = {
    node: [],
    status: [],
    start: [],
    end: [],
    outside: [],
  };
  for (let turn = 0; turn < TURNS; turn++) {
    times.node.push(await run(process.execPath, [empty]));
    times.outside.push(await hook('UserPromptSubmit', dirname(transcript)));
    times.start.push(await hook('UserPromptSubmit'));
    for (const offset of [1, 7, 13]) appendFileSync(join(workspace, nameOf(offset * 1000 + turn * 25)), `// ${turn}\n`);
    appendFileSync(transcript, `${JSON.stringify({ type: 'user', text: textOf(turn) })}\n`);
    times.status.push(await run('git', ['--no-optional-locks', 'status', '--porcelain']));
    times.end.push(await hook('Stop'));
  }
  const grownBytes = (diskBytesIn(dir) - firstBytes) / TURNS;
  const [probe, peakFile] = [join(home, 'probe.cjs'), join(home, 'peak')];
  writeFileSync(
    probe,
    `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(peakFile)}, '' + process.memoryUsage.rss()))`,
  );
  await hook('Stop', workspace, ['--require', probe]);

  const median = (name: keyof typeof times): number => percentile(times[name], 0.5);
  const target = (limit: number): number | undefined => (fileCount === TARGET_FILES ? limit : undefined);
  const { report } = bench;
  report.heading(`The hook, with ${fileCount.toLocaleString('en')} files`);
  report.figure('Node starts', median('node'), 'ms');
  report.figure('git status', median('status'), 'ms');
  report.figure('rewindow protect', protectMs / 1000, 's');
  report.figure('First snapshot on disk', firstBytes / 2 ** 20, 'MiB');
  report.figure('Hook, nothing changed', median('start'), 'ms', target(median('node') + 3 * median('status')));
  report.figure('Hook, 3 files changed', median('end'), 'ms', target(median('node') + 3 * median('status')));
  report.figure('Hook outside a protected workspace', median('outside'), 'ms', target(1.5 * median('node')));
  report.figure(
    'Memory of the hook as it ends, without git',
    Number(readFileSync(peakFile, 'utf8')) / 2 ** 20,
    'MiB',
    target(100),
  );
  report.figure('Growth on disk for a turn', grownBytes / 1000, 'kB', target(102.4));
}
