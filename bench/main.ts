import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir, totalmem } from 'node:os';
import { join, resolve } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { Bench } from './bench.ts';
import { measureBrowser } from './parts/browser.ts';
import { measureDaily } from './parts/daily.ts';
import { measureHook } from './parts/hook.ts';
import { measureStart, measureUse } from './parts/indexing.ts';
import { measureLargest, measurePathological } from './parts/large-sessions.ts';
import { measureLargeWork } from './parts/large-work.ts';
import { measureCleanup, measureStore, measureTenfold } from './parts/scaling.ts';

interface Part {
  flag: string;
  about: string;
  isDefault?: boolean;
  run(bench: Bench): Promise<void>;
}

const PARTS: Part[] = [
  { flag: 'start', about: 'cold start, restart and memory', isDefault: true, run: measureStart },
  { flag: 'use', about: 'requests, opening sessions, idling and index size', isDefault: true, run: measureUse },
  { flag: 'largest', about: 'opening the largest session, and appending to it', isDefault: true, run: measureLargest },
  { flag: 'pathological', about: 'a million snapshot rows', isDefault: true, run: measurePathological },
  { flag: 'daily', about: 'blame, search in changes and a review', isDefault: true, run: measureDaily },
  {
    flag: 'large',
    about: 'many files, a huge file, many sessions and many turns',
    isDefault: true,
    run: measureLargeWork,
  },
  { flag: 'browser', about: 'script size, switching files and scrolling', isDefault: true, run: measureBrowser },
  {
    flag: 'hook',
    about: 'the hook in a workspace of 20,000 files',
    isDefault: true,
    run: (bench) => measureHook(bench, 20_000),
  },
  { flag: 'monorepo', about: 'the hook in one of 200,000', run: (bench) => measureHook(bench, 200_000) },
  { flag: 'dock', about: 'a dock store of 20,000 records', run: (bench) => measureStore(bench, 'dsh-dock', 20_000) },
  {
    flag: 'opencode',
    about: 'an OpenCode store of 5,000 turns',
    run: (bench) => measureStore(bench, 'opencode', 5000),
  },
  { flag: 'cleanup', about: 'cleaning 1,000 deleted sessions', run: (bench) => measureCleanup(bench, 1000) },
  { flag: 'tenfold', about: 'ten times the sessions (13 GB of disk for 10,000)', run: measureTenfold },
];

function parseCount(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number from 1.');
}

function parseCorpus(folder: string): string {
  if (existsSync(join(folder, '.claude', 'projects'))) return resolve(folder);
  throw new InvalidArgumentError('It has no .claude/projects folder.');
}

const command = new Command('npm run bench --')
  .description('Measures the built server and dashboard. Without a flag for a part, it runs those marked *.')
  .option('--sessions <n>', 'size of the generated corpus; the targets are for 1000', parseCount, 1000)
  .option('--corpus <home>', 'measure this home folder instead, which is only read', parseCorpus)
  .option('--keep <folder>', 'keep generated data here for the next run')
  .option('--all', 'every part');
for (const { flag, about, isDefault } of PARTS) command.option(`--${flag}`, `${about}${isDefault ? ' *' : ''}`);
const options = command.parse().opts();

const chosen = PARTS.filter(({ flag }) => options.all || options[flag]);
const folder = options.keep ? resolve(options.keep) : realpathSync(mkdtempSync(join(tmpdir(), 'rewindow-bench-')));
const bench = new Bench({ folder, sessionCount: options.sessions, corpusHome: options.corpus });
process.once('SIGINT', () => process.exit(130));
process.once('exit', () => (options.keep ? bench.close() : rmSync(folder, { recursive: true, force: true })));

const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(
  `${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory}, ${process.platform}, Node ${process.version}`,
);
for (const part of chosen.length > 0 ? chosen : PARTS.filter(({ isDefault }) => isDefault)) await part.run(bench);
console.log(`\nTargets missed: ${bench.report.missedCount}`);
process.exitCode = bench.report.missedCount > 0 ? 1 : 0;
