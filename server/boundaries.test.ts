import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packageFile } from './package-files.ts';
import { writeDated } from './stores/support/building.ts';
import { tempFolder } from './testing/folders.ts';

// With some TypeScript versions the checker reads no TypeScript and passes everything.
it('catches planted imports across a boundary', () => {
  const cwd = tempFolder();
  const files = {
    'web/src/page.ts': "import { secret } from '../../server/a.ts';\nexport const shown: string = secret;\n",
    'server/a.ts': "import './b.ts';\nexport const secret: string = '';\n",
    'server/b.ts': "import './a.ts';\n",
  };
  for (const [path, text] of Object.entries(files)) writeDated(join(cwd, path), text, Date.now());
  const checker = packageFile('node_modules/dependency-cruiser/bin/dependency-cruise.mjs');
  const args = [checker, '--config', packageFile('.dependency-cruiser.cjs'), 'web', 'server'];
  const { stdout, status } = spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
  expect(status).toBe(2);
  expect(stdout).toMatch(/web-meets-server-only-in-shared/);
  expect(stdout).toMatch(/no-cycles/);
});
