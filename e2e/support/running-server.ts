import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { environmentOf } from '../../server/testing/environment.ts';

const COMMAND = fileURLToPath(new URL('../../dist/server/cli/main.js', import.meta.url));

export interface RunningServer {
  /** The printed link, with its token. */
  link: URL;
  pid: number | undefined;
  stop(): Promise<void>;
}

/** Starts the built command. Its environment names `home`, so that not even a default leads to the real one. */
export async function startServer(home: string, options: string[], temp?: string): Promise<RunningServer> {
  const child = spawn(process.execPath, [COMMAND, '--no-open', ...options], {
    env: environmentOf(home, temp),
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  for await (const line of createInterface({ input: child.stdout })) {
    const link = /http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]+/.exec(line)?.[0];
    if (!link) continue;
    return {
      link: new URL(link),
      pid: child.pid,
      async stop() {
        child.kill();
        await exited;
      },
    };
  }
  throw new Error('The server ended before it printed its link. Has `npm run build` been run?');
}
