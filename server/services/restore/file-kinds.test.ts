import { chmodSync, chownSync, existsSync, readlinkSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { getPatch } from '../../../shared/api/export.ts';
import { pinCheckpoint } from '../../../shared/api/pins.ts';
import { snapshotFolder } from '../../testing/folders.ts';
import { putFile } from '../../testing/git-user.ts';
import { testHome } from '../../testing/running-app.ts';
import { hasFileLinks, hasModes } from '../../testing/system.ts';
import { foldersIn } from '../operations/testing/scene.ts';
import { outcomesOf, restoring } from './testing/restoring.ts';

/** One OpenCode turn, whose snapshots see whatever `change` does. */
async function afterTurn(place, change) {
  const found = snapshotFolder(place.workspace);
  const meanwhile = () => change((name) => join(place.workspace, name));
  await place.record('opencode', 'Work', [{ prompt: 'Rearrange', commands: ['./rearrange'], meanwhile }]);
  return { found, left: snapshotFolder(place.workspace), app: await restoring(place) };
}

test.each([
  ['a file that became a folder', 'config', 'config/deep/main.ini'],
  ['a folder that became a file', 'config/deep/main.ini', 'config'],
])('%s comes back, and goes again', async (_what, before, after) => {
  const place = testHome({ [before]: 'port=1\n' });
  const { app, found, left } = await afterTurn(place, (pathOf) => {
    rmSync(pathOf('config'), { recursive: true });
    putFile(place.workspace, after, 'port=2\n');
  });
  const undone = await app.run('undo', 1);
  expect(snapshotFolder(place.workspace)).toEqual(found);
  await app.takeBack(undone);
  expect(snapshotFolder(place.workspace)).toEqual(left);
});

test("a folder with a file of the user's in it does not give way", async () => {
  const place = testHome({ config: 'port=1\n' });
  const { app } = await afterTurn(place, (pathOf) => {
    rmSync(pathOf('config'));
    putFile(place.workspace, 'config/main.ini', 'port=2\n');
  });
  app.write('config/mine.ini', 'mine\n');
  const plan = await app.plan('undo', 1);
  expect([outcomesOf(plan).config, plan.blockers]).toMatchObject(['not-a-file', [{ code: 'best-effort' }]]);
});

test('folders that a turn made go with its files, unless they hold something else', async () => {
  const place = testHome({ 'a.txt': 'a\n' });
  await place.record('claude-code', 'Work', [{ prompt: 'Add', writes: { 'db/sql/1.sql': '1\n', 'test/a.js': 'a\n' } }]);
  const app = await restoring(place);
  app.write('test/mine.js', 'mine\n');
  await app.run('undo', 1);
  expect(foldersIn(place.workspace)).toEqual(['test']);
});

describe('links, modes and spellings', () => {
  test.runIf(hasFileLinks)(
    'links are exported, pinned and restored as links, and nothing is written through them',
    async () => {
      const place = testHome({ 'v1.conf': 'one\n', 'v2.conf': 'two\n', 'plain.conf': 'plain\n' });
      symlinkSync('v1.conf', join(place.workspace, 'current'));
      const { app, found, left } = await afterTurn(place, (pathOf) => {
        for (const name of ['current', 'plain.conf']) rmSync(pathOf(name));
        for (const name of ['current', 'plain.conf', 'previous']) symlinkSync('v2.conf', pathOf(name));
      });
      const checkpointId = await app.idOf(1);
      await app.api.call(pinCheckpoint, { params: { id: checkpointId } });
      const patch = (await app.api.raw(getPatch, { params: { id: checkpointId }, query: {} })).bytes.toString();
      expect(patch).toMatch(/a\/previous b\/previous\nnew file mode 120000\n/);
      rmSync(join(place.home, '.local'), { recursive: true });
      await app.rescan();
      await app.run('undo', 0, { checkpointId });
      expect([readlinkSync(app.pathOf('current')), existsSync(app.pathOf('previous'))]).toEqual(['v1.conf', false]);
      expect(snapshotFolder(place.workspace)).toEqual(found);
      await app.run('redo', 0, { checkpointId });
      expect(snapshotFolder(place.workspace)).toEqual(left);
    },
  );

  test.runIf(hasModes)('a rewind across several turns brings back the mode that one of them changed', async () => {
    const place = testHome({ gains: 'g0', loses: 'l0' });
    const at = (name) => join(place.workspace, name);
    chmodSync(at('loses'), 0o755);
    const meanwhile = () => [chmodSync(at('gains'), 0o755), chmodSync(at('loses'), 0o644)];
    await place.record('opencode', 'Work', [
      { prompt: 'Edit', writes: { gains: 'g1' } },
      { prompt: 'Modes', commands: ['./modes'], meanwhile },
      { prompt: 'Edit again', writes: { loses: 'l3' } },
    ]);
    chmodSync(at('loses'), 0o600);
    await (await restoring(place)).run('rewind', 1);
    expect(['gains', 'loses'].map((name) => statSync(at(name)).mode & 0o777)).toEqual([0o644, 0o700]);
  });

  // Extended attributes and ACLs stay with the inode.
  test.runIf(hasModes)('a file keeps the mode, group and inode that the turn did not change', async () => {
    const place = testHome({ 'secret.txt': 's0\n' });
    await place.record('opencode', 'Work', [{ prompt: 'Edit', writes: { 'secret.txt': 's1\n' } }]);
    const app = await restoring(place);
    const path = app.pathOf('secret.txt');
    chmodSync(path, 0o600);
    chownSync(path, process.getuid(), process.getuid() === 0 ? 4242 : process.getgroups().at(-1));
    const { mode, gid, ino } = statSync(path);
    await app.run('undo', 1);
    expect([app.read('secret.txt'), statSync(path)]).toMatchObject(['s0\n', { mode, gid, ino }]);
  });

  // Where the disk tells the two folders apart, a link between them stands in for one that does not.
  test('two spellings of one file are one move', async () => {
    const place = testHome({ 'Src/a.ts': 'old\n' });
    const { app } = await afterTurn(place, (pathOf) => {
      rmSync(pathOf('Src'), { recursive: true });
      putFile(place.workspace, 'src/a.ts', 'old\n');
    });
    if (!existsSync(app.pathOf('Src'))) symlinkSync('src', app.pathOf('Src'));
    await app.run('undo', 1);
    expect(app.read('Src/a.ts')).toBe('old\n');
  });
});
