import { build } from 'vite';
import { packageFile } from '../package-files.ts';

/** Tests run the built command, and the built worker too: from source, each one takes a second to start. */
export default async function buildServer(): Promise<void> {
  await build({ configFile: packageFile('server/vite.config.ts') });
}
