import { constants } from 'node:os';
import type { Command } from 'commander';
import type { ListedCheckpoint } from '../../../shared/api/history.ts';
import { listWorkspaceCheckpoints } from '../../../shared/api/workspace.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { type Boundary, findBoundary } from '../../domain/project/bisect.ts';
import type { ApiClient } from '../api-client.ts';
import { Scratch } from '../bisect/scratch.ts';
import { type Moment, nameOf, Trials } from '../bisect/trials.ts';
import { checkpointNamed, workspaceAround } from '../names.ts';
import { DEFAULT_PORT } from '../serve.ts';
import { formatTime, printJson, printLine } from '../terminal.ts';
import { withApi } from '../with-api.ts';

interface BisectFlags {
  workspace?: string;
  good?: string;
  bestEffort?: boolean;
  json?: boolean;
}

const UNDECIDED_CODE = 2;

const after = (turn: ListedCheckpoint): Moment => ({ turn, side: 'after' });
const stands = ({ status, abandoned }: ListedCheckpoint): boolean => status !== 'undone' && !abandoned;

/** `turns` are oldest first. */
async function search(turns: ListedCheckpoint[], { test }: Trials): Promise<Boundary<Moment>> {
  const standing = turns.filter(stands);
  const [first] = standing;
  if (!first) throw new RewindowError('not_found', 'No turn here has changed a file.');
  const moments: Moment[] = [{ turn: first, side: 'before' }, ...standing.map(after)];
  for (let newest = moments.at(-1); ; newest = moments.at(-1)) {
    const verdict = newest && (await test(newest));
    if (verdict === 'bad') break;
    if (verdict === 'good')
      throw new RewindowError(
        'not_found',
        'The command passes in the newest state that could be tried, so no turn up to there broke it.',
      );
    if (!moments.pop())
      throw new RewindowError(
        'not_found',
        'No state could be tried. --best-effort tries guesses, and "rewindow protect" records the next turns whole.',
      );
  }
  const found = await findBoundary(moments, test);
  if (!found.good)
    throw new RewindowError(
      'not_found',
      'The command fails in every state that was tried, so it may not be a turn that broke it.',
    );

  // The turn may have found it broken already: by hand, or by a turn whose conversation alone was rewound.
  const { good, bad } = found;
  const before: Moment = { turn: bad.turn, side: 'before' };
  const verdict = await test(before);
  if (verdict !== 'bad') return verdict === 'good' ? { ...found, skipped: [] } : found;
  const between = turns.slice(turns.indexOf(good.turn) + Number(good.side === 'after'), turns.indexOf(bad.turn));
  return findBoundary([good, ...between.map(after), before], test);
}

function report(
  api: ApiClient,
  { skipped, bad: { turn, side } }: Boundary<Moment>,
  guessed: boolean,
  json?: boolean,
): void {
  const suspects = [...skipped.map((moment) => moment.turn), ...(side === 'after' ? [turn] : [])];
  const isFound = skipped.length === 0 && side === 'after';
  const link = `${api.origin ?? `http://127.0.0.1:${DEFAULT_PORT}`}/checkpoints/${turn.id}`;
  if (!isFound) process.exitCode = UNDECIDED_CODE;
  if (json)
    printJson(
      isFound
        ? { checkpointId: turn.id, prompt: turn.prompt, link, guessed }
        : { checkpointId: null, candidates: suspects.map(({ id }) => id), guessed },
    );
  else if (isFound) {
    printLine(['yellow', turn.id], ['bold', ' is the first bad turn']);
    printLine(`  ${formatTime(turn.startedAtMs)}  ${turn.session.source}  ${turn.session.title} #${turn.number}`);
    printLine(`  ${turn.prompt.trim().slice(0, 500)}`);
    printLine(`  ${link}${api.origin ? '' : ' (start "rewindow" first)'}`);
  } else if (suspects.length === 0)
    printLine(`No turn broke it. It was changed outside the turns, just before ${nameOf(turn)}.`);
  else {
    printLine('Some states had to be skipped. The first bad turn could be any of:');
    for (const suspect of suspects) printLine(`  ${nameOf(suspect)}`);
  }
  if (guessed && !json) printLine('This rests on states that were guessed.');
}

async function bisect(api: ApiClient, command: string[], flags: BisectFlags): Promise<void> {
  const { workspace, good, bestEffort, json } = flags;
  const { id, spelled } = await workspaceAround(api, workspace);
  const all = (await api.all(listWorkspaceCheckpoints, { params: { id } })).reverse();
  const goodId = good && (await checkpointNamed(api, good));
  const since = all.slice(all.findIndex((turn) => turn.id === goodId) + 1);
  const turns = since.filter(
    ({ fileCount, commandCount, changesUnknown }) => fileCount + commandCount > 0 || changesUnknown,
  );
  const scratch = new Scratch(api);
  process.once('exit', () => scratch.remove());
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
  const trials = new Trials({ api, scratch, workspaceId: id, folder: spelled, command, bestEffort });
  report(api, await search(turns, trials), trials.hasGuessed, json);
}

export function bisectCommand(program: Command): void {
  program
    .command('bisect')
    .description('find the turn that broke a command, in a scratch folder')
    .argument(
      '<command...>',
      'put -- before it. It exits with 0 for good, 125 to skip, and another code below 128 for bad',
    )
    .option('--workspace <folder>', 'in place of the current folder')
    .option('--good <id>', 'look only at the turns after this one')
    .option('--best-effort', 'try a guess at a state that cannot be rebuilt exactly')
    .option('--json', 'print JSON')
    .action((words: string[], flags: BisectFlags, command: Command) =>
      withApi(command, (api) => bisect(api, words, flags)),
    );
}
