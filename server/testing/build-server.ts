import { build } from 'vite';
import { packageFile } from '../package-files.ts';

/** Tests run the built command, and the built worker too: from source, each one takes a second to start. */
export default async function buildServer(): Promise<void> {
  // The npm scripts follow a build of their own.
  if (process.env.npm_lifecycle_event?.startsWith('test:')) return;
  for (const config of ['vite.config.ts', 'vite.hook.config.ts'])
    await build({ configFile: packageFile('server', config) });
}
