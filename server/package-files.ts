import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);
const packageRoot = dirname(require.resolve('#package.json'));

export const { version }: { version: string } = require('#package.json');

/** Source and built code sit at different depths, so shipped files are found from the package's root. */
export function packageFile(...segments: string[]): string {
  return join(packageRoot, ...segments);
}

export const runsFromSource: boolean = import.meta.url.endsWith('.ts');
