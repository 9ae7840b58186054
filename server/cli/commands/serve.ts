import { type Command, InvalidArgumentError } from 'commander';
import { DEFAULT_PORT, type ServeFlags, serve } from '../serve.ts';
import { printLine } from '../terminal.ts';

/** An operation that is cut short here is recovered by the next start. */
const SHUTDOWN_MS = 1500;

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
      const { url, close } = await serve(flags);
      if (close) {
        const stop = (): void => {
          setTimeout(() => process.exit(0), SHUTDOWN_MS);
          void close().finally(() => process.exit(0));
        };
        process.once('SIGINT', stop).once('SIGTERM', stop);
      }
      printLine(`Rewindow is ${close ? '' : 'already '}running at ${url}`);
      if (!flags.open) return;
      const { default: open } = await import('open');
      const noBrowser = (): void => printLine('No browser could be opened. Open that address yourself.');
      await open(url).then((opener) => opener.once('error', noBrowser), noBrowser);
    });
}
