import { Command } from 'commander';
import { RewindowError } from '../../shared/errors.ts';
import { causeOf, codeOf } from '../domain/system-error.ts';
import { version } from '../package-files.ts';
import { bisectCommand } from './commands/bisect.ts';
import { blameCommand } from './commands/blame.ts';
import { cleanCommand } from './commands/clean.ts';
import { continueCommand } from './commands/continue.ts';
import { diffCommand } from './commands/diff.ts';
import { doctorCommand } from './commands/doctor.ts';
import { listCommand } from './commands/list.ts';
import { logCommand } from './commands/log.ts';
import { pinCommand } from './commands/pin.ts';
import { protectCommand } from './commands/protect.ts';
import { restoreCommand } from './commands/restore.ts';
import { searchCommand } from './commands/search.ts';
import { serveCommand } from './commands/serve.ts';
import { usageCommand } from './commands/usage.ts';
import { refuseFaultyNode } from './node-check.ts';
import { plain } from './terminal.ts';

const program = new Command('rewindow')
  .description('See, restore, keep and clean the checkpoints of AI coding agents.')
  .version(version)
  .option('--data-dir <folder>', 'where Rewindow keeps its own data')
  .option(
    '--home <folder>',
    'look for stores only under this folder; can be repeated',
    (folder, earlier: string[] = []) => [...earlier, folder],
  )
  .option('--demo', 'use a sample home in a scratch folder')
  .option('--verbose', 'also log every request and background run, and print the log')
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('"rewindow --help" lists the commands.');

const commands = [
  serveCommand,
  protectCommand,
  listCommand,
  logCommand,
  searchCommand,
  diffCommand,
  blameCommand,
  bisectCommand,
  restoreCommand,
  continueCommand,
  pinCommand,
  usageCommand,
  cleanCommand,
  doctorCommand,
];
for (const add of commands) add(program);

// `rewindow list | head` closes the pipe early, and a terminal can go away. Neither is a failure.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE' && codeOf(error) !== 'EIO') throw error;
  });
}

try {
  refuseFaultyNode(process.platform, process.versions.node);
  await program.parseAsync();
} catch (error) {
  // A refusal or a system error explains itself; anything else is our bug, and its stack is what helps.
  console.error(error instanceof RewindowError || codeOf(error) ? `rewindow: ${plain(causeOf(error))}` : error);
  process.exitCode = error instanceof RewindowError && error.code === 'bad_request' ? 2 : 1;
}
