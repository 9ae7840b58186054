import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { compare, getAttempts, listBranchPoints } from '../../../shared/api/compare.ts';
import { getPatch } from '../../../shared/api/export.ts';
import { getCheckpoint, getContent, listCheckpoints } from '../../../shared/api/history.ts';
import { putRoots } from '../../../shared/api/roots.ts';
import { snapshotFolder, tempFolder } from '../../testing/folders.ts';
import { git, putFile } from '../../testing/git-user.ts';
import { archiveOf, recordings } from '../../testing/recordings.ts';
import { runningApp, testHome } from '../../testing/running-app.ts';

async function serve(name: string) {
  const path = tempFolder();
  execFileSync('tar', ['-xzpf', archiveOf(name), '-C', path, '--no-same-owner']);
  const app = await runningApp(testHome());
  const root = { path, source: null, pathMap: [{ from: '/home/dev', to: path }], options: {} };
  await app.api.call(putRoots, { body: { roots: [root] } });
  return app;
}

describe('recorded stores', () => {
  it.for(recordings.filter((name) => /^(claude-code|dsh-dock)/.test(name)))(
    '%s: each patch takes the before files to the after bytes',
    async (name) => {
      const app = await serve(name);
      let applied = 0;
      for (const { id } of await app.api.all(listCheckpoints)) {
        const known = (await app.api.call(getCheckpoint, { params: { id } })).files.filter(
          ({ before, after, path, displayPath, changedBy }) =>
            changedBy !== 'unknown' && before.state !== 'unknown' && after.state !== 'unknown' && path !== displayPath,
        );
        if (known.length === 0) continue;
        const folder = tempFolder();
        for (const { displayPath, before } of known) {
          if (before.state !== 'present') continue;
          const { bytes } = await app.api.raw(getContent, { params: { id: before.contentId } });
          putFile(folder, displayPath, bytes, before.mode ?? undefined);
        }
        git(folder, ['apply', '--allow-empty'], (await app.api.raw(getPatch, { params: { id } })).bytes);
        const hashes = Object.entries(snapshotFolder(folder)).map(([path, stamp]) => [path, stamp.split(' ')[0]]);
        const expected = known.flatMap(({ displayPath, after }) =>
          after.state === 'present' ? [[displayPath, after.contentId]] : [],
        );
        expect(Object.fromEntries(hashes)).toEqual(Object.fromEntries(expected));
        applied++;
      }
      expect(applied).toBeGreaterThan(0);
    },
  );

  it('shows each of three kinds of rewind as attempts that can be compared', async () => {
    const app = await serve('claude-code-shop-2.1.358');
    const found = [];
    for (const { checkpointId, cause } of await app.api.all(listBranchPoints, {
      params: await app.session('税率调整'),
    })) {
      const { start, attempts } = await app.api.call(getAttempts, { params: { id: checkpointId } });
      const [from, to] = attempts.map(({ turns }) => `${turns.at(-1)?.id}:after`);
      const { files } = await app.api.call(compare, { query: { from, to } });
      const numbers = attempts.map(({ turns }) => turns.map(({ number }) => number));
      found.push([
        cause,
        start?.number,
        numbers,
        files.map((file) => `${file.displayPath} ${file.before.state} ${file.after.state}`),
      ]);
    }
    const tax = 'src/tax.ts present present';
    expect(found).toEqual([
      [
        'code-rewind',
        1,
        [
          [2, 3],
          [4, 6, 8],
        ],
        ['src/regions.ts present absent', tax],
      ],
      ['conversation-rewind', 4, [[5], [6, 8]], [tax]],
      ['rewind', 6, [[7], [8]], [tax]],
    ]);
  });
});
