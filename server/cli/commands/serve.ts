import { type Command, InvalidArgumentError } from 'commander';
import { DEFAULT_PORT, type ServeFlags, serve } from '../serve.ts';
import { closeOnSignals } from '../signals.ts';
import { printLine } from '../terminal.ts';

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('A port is a number from 0 to 65535.');
  return Number(text);
}

export function serveCommand(program: Command): void {
  program
    .command('serve', { isDefault: true })
    .description('serve the dashboard (the default)')
    .option('--port <number>', `the port on 127.0.0.1; 0 takes a free one (default: ${DEFAULT_PORT})`, parsePort)
    .option('--no-open', 'do not open a browser')
    .action(async (_, command: Command) => {
      const flags = command.optsWithGlobals<ServeFlags & { open: boolean }>();
      const { url, close, isWriting } = await serve(flags);
      if (close && isWriting) closeOnSignals({ close, isWriting }, { isServer: true });
      printLine(`Rewindow is ${close ? '' : 'already '}running at ${url}`);
      if (!flags.open) return;
      const { default: open } = await import('open');
      const noBrowser = (): void => printLine('No browser could be opened. Open that address yourself.');
      await open(url).then((opener) => opener.once('error', noBrowser), noBrowser);
    });
}
