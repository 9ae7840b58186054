import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import type { ContinueRequest, NewFolder } from '../../../shared/api/continuing.ts';
import type { Plan } from '../../../shared/api/plans.ts';
import { gapWords, hindranceWords } from '../../domain/restore/words.ts';
import { checkpointNamed } from '../names.ts';
import { addFileChoices, applyOrPreview, printRestore, section } from '../restoring.ts';
import { printLine } from '../terminal.ts';
import { withApi } from '../with-api.ts';

interface ContinueFlags extends Omit<ContinueRequest, 'kind' | 'checkpointId' | 'side' | 'folder'> {
  before?: boolean;
  in?: string;
  yes?: boolean;
  json?: boolean;
}

function printFolder({ path, branch, fileCount, doubts, gaps }: NewFolder): void {
  section(`New folder: ${path}${branch ? `, a git worktree on the new branch ${branch}` : ''}`);
  printLine(
    `  ${fileCount} ${fileCount === 1 ? 'file' : 'files'}. Ignored ones, such as installed packages, are not copied.`,
  );
  for (const name of doubts) printLine(`  ${name} is a guess: it has changed since, and no turn recorded how.`);
  for (const gap of gaps) printLine(`  ${gapWords(gap)}`);
}

function printPreview({ continuation, restore }: Plan, isBefore: boolean): void {
  if (!continuation) return;
  const { turn, turnCount, folder, note, hindrance } = continuation;
  const where = `${isBefore ? 'before' : 'the end of'} turn ${turn.number} of "${turn.sessionTitle}"`;
  printLine(`Continue from ${where}: ${turn.prompt.slice(0, 100)}`);
  if (hindrance) {
    section(hindranceWords(hindrance));
    return;
  }
  section(`A new session with ${turnCount} ${turnCount === 1 ? 'turn' : 'turns'}. The original stays as it is.`);
  if (restore) printRestore(restore);
  else if (folder) printFolder(folder);
  else printLine('No file changes. --files takes them back too.');
  if (note && turnCount > 0) {
    section('Note for the model:');
    for (const line of note.split('\n')) printLine(`  ${line}`);
  }
}

export function continueCommand(program: Command): void {
  const command = program
    .command('continue')
    .description('make a new session that goes on from a checkpoint, and print the command that opens it')
    .argument('<id>', 'a checkpoint, or "last"')
    .option('--before', 'from before the turn, and not from its end')
    .option('--files', 'also take the workspace there')
    .addOption(new Option('--in <folder>', 'in a new folder with the project as it was').conflicts('files'))
    .option('--summary', 'also tell the model of the later prompts and what they changed')
    .option('--note <text>', 'tell the model this instead; "" for nothing');
  addFileChoices(command).action(
    (name: string, { before = false, in: typed, yes, json, ...choices }: ContinueFlags) => {
      const folder = typed === undefined || typed.startsWith('~') ? typed : resolve(typed);
      const request = {
        kind: 'continue',
        side: before ? 'before' : 'after',
        folder,
        ...choices,
      } as const;
      return withApi(command, async (api) =>
        applyOrPreview(api, { ...request, checkpointId: await checkpointNamed(api, name) }, { yes, json }, (plan) =>
          printPreview(plan, before),
        ),
      );
    },
  );
}
