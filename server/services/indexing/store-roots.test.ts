import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { putRoots } from '../../../shared/api/roots.ts';
import { putFile } from '../../testing/git-user.ts';
import { runningApp, testHome } from '../../testing/running-app.ts';

it('refuses a folder twice, a path below a file, and an agent’s folder as a home', async () => {
  const [{ api }, { home }] = [await runningApp(testHome()), testHome()];
  putFile(home, 'README.md', '');
  mkdirSync(join(home, '.claude'));
  const add = (...paths) =>
    api.call(putRoots, { body: { roots: paths.map((path) => ({ path, source: null, pathMap: [], options: {} })) } });
  await expect(add(home, join(home, '.'))).rejects.toThrow('has been added already');
  for (const path of [join(home, 'README.md'), join(home, 'README.md', 'x')])
    await expect(add(path)).rejects.toThrow('There is no folder at');
  await expect(add(join(home, '.claude'))).rejects.toThrow('folder of Claude Code');
  expect((await add(home)).roots).toHaveLength(1);
});
