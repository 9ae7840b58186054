import { randomBytes } from 'node:crypto';
import { chmodSync, linkSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pinCheckpoint } from '../../../shared/api/pins.ts';
import { registry } from '../../stores/registry.ts';
import { writeDated } from '../../stores/support/building.ts';
import { snapshotFolder } from '../../testing/folders.ts';
import { testHome } from '../../testing/running-app.ts';
import { hasFileLinks } from '../../testing/system.ts';
import { codesOf, fileOf, outcomesOf, restoring } from './testing/restoring.ts';

const turn = (writes, commands = []) => ({ prompt: `Change ${Object.keys(writes).join(', ')}`, writes, commands });
const lines = (changes = {}) => [1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) => `${changes[n] ?? `line ${n}`}\r\n`).join('');

describe.each(registry.map(({ adapter }) => adapter.info.source))('%s', (source) => {
  test('follows the chain, and restores from a pin once the store is gone', async () => {
    const place = testHome({ 'a.txt': 'a0\n', 'b.txt': 'b0\n' });
    await place.record(source, 'Work', [
      turn({ 'a.txt': 'a1\n' }),
      turn({ 'a.txt': 'a2\n', 'src/new.txt': 'new\n' }),
      { prompt: 'Only talk' },
      turn({ 'b.txt': 'b4\n' }),
    ]);
    const app = await restoring(place);
    const files = () => ['a.txt', 'b.txt', 'src/new.txt'].map(app.read);
    const statuses = async () => (await app.timeline('Work')).flatMap((each) => (each.fileCount ? each.status : []));
    const last = (await app.timeline('Work')).length;

    // Only a file's date of birth shows that Codex made it, and a builder cannot set that.
    // DSH's log has only the text of a file from before the session.
    const bestEffort = source === 'codex' || source === 'dsh-log';
    await app.run('revert', 1, { bestEffort });
    expect([files(), await statuses()]).toEqual([
      ['a1\n', 'b0\n', null],
      ['active', 'undone', 'undone'],
    ]);
    expect(codesOf(await app.plan('redo', last))).toEqual(source === 'dsh-dock' ? ['earlier-undone'] : []);
    await app.run('redo', 2);
    await app.run('redo', last);
    await app.run('keep', last);
    expect(files()).toEqual(['a2\n', 'b4\n', 'new\n']);
    expect(codesOf(await app.plan('undo', last))).toEqual(['kept']);
    const rewound = await app.run('rewind', 1, { bestEffort });
    expect(files()).toEqual(['a0\n', 'b0\n', null]);
    await app.takeBack(rewound);
    expect(await statuses()).toEqual(['kept', 'kept', 'kept']);

    const checkpointId = await app.idOf(2);
    await app.api.call(pinCheckpoint, { params: { id: checkpointId } });
    rmSync(app.services.history.turns.get(checkpointId).session.root, { recursive: true });
    await app.rescan();
    // The later turns are gone with the store, and what they changed stays.
    expect(codesOf(await app.plan('rewind', 0, { checkpointId }))).toEqual(['best-effort']);
    const fromPin = await app.plan('rewind', 0, { checkpointId, bestEffort: true });
    expect(fromPin.restore.onlyPins).toBe(true);
    await app.apply(fromPin);
    expect(files()).toEqual(['a1\n', 'b4\n', null]);
    await app.run('redo', 0, { checkpointId });
    expect(files()).toEqual(['a2\n', 'b4\n', 'new\n']);
  });
});

describe.each(['claude-code', 'dsh-dock'])('on %s', (source) => {
  test('a hand edit is a conflict; going ahead can be undone, after a restart too', async () => {
    const place = testHome({ 'a.txt': 'a0\n', 'b.txt': 'b0\n' });
    await place.record(source, 'Work', [turn({ 'a.txt': 'a1\n', 'b.txt': 'b1\n' })]);
    const first = await restoring(place);
    first.write('a.txt', 'mine\n');
    const untouched = snapshotFolder(place.home);
    const blocked = await first.plan('undo', 1);
    expect(blocked.blockers).toMatchObject([{ code: 'conflict', path: first.pathOf('a.txt') }]);
    const { before, after, conflict, offers } = fileOf(blocked, 'a.txt');
    expect([await first.text(before), await first.text(after), conflict, offers]).toEqual([
      'mine\n',
      'a0\n',
      { cause: 'edited' },
      ['overwrite'],
    ]);
    await expect(first.apply(blocked)).rejects.toMatchObject({ code: 'plan_blocked' });
    await expect(first.plan('undo', 1, { skip: ['b.text'] })).rejects.toThrow('b.text is not one of the files');
    expect(snapshotFolder(place.home)).toEqual(untouched);

    const operation = await first.run('undo', 1, { overwrite: ['a.txt'], skip: [first.pathOf('b.txt')] });
    expect([first.read('a.txt'), first.read('b.txt')]).toEqual(['a0\n', 'b1\n']);
    await first.close();
    await (await restoring(place)).takeBack(operation);
    expect(snapshotFolder(place.home)).toEqual(untouched);
  });

  test.each(['claude-code', 'dsh-dock'])('a conflict names the %s session that changed the file', async (other) => {
    const place = testHome({ 'a.txt': 'a0\n' });
    await place.record(other, 'Earlier', [turn({ 'a.txt': 'earlier\n' })]);
    await place.record(source, 'Work', [turn({ 'a.txt': 'a1\n' })]);
    await place.record(other, 'Later', [turn({ 'a.txt': 'later\n' })]);
    const app = await restoring(place);
    const plan = await app.plan('undo', 1);
    expect(plan.blockers).toMatchObject([
      { sessionId: (await app.session('Later')).id, title: 'Later', message: expect.stringContaining('"Later"') },
    ]);
    await app.run('undo', 1, { overwrite: ['a.txt'] });
    expect(app.read('a.txt')).toBe('earlier\n');
  });

  test('turn 3 of 6 is undone alone: by a merge where that is clean, else the turn in the way is named', async () => {
    const place = testHome({ 'a.txt': lines(), 'b.txt': lines(), 'c.txt': 'c0\n' });
    await place.record(source, 'Work', [
      turn({ 'a.txt': lines({ 1: 'one' }) }),
      turn({ 'other.txt': '2\n' }),
      turn({ 'a.txt': lines({ 1: 'one', 5: 'bad' }), 'b.txt': lines({ 5: 'bad' }), 'c.txt': 'c3\n' }),
      turn({ 'a.txt': lines({ 1: 'one', 5: 'bad', 9: 'nine' }) }),
      turn({ 'b.txt': lines({ 5: 'worse' }) }),
      turn({ 'other.txt': '6\n' }),
    ]);
    const app = await restoring(place);
    const plan = await app.plan('undo', 3);
    expect(plan.restore.files.map(({ offers, conflict }) => [offers, conflict?.turn.number])).toEqual([
      [['merge'], 4],
      [[], 5],
      [[], undefined],
    ]);
    const forced = await app.plan('undo', 3, { merge: ['a.txt', 'b.txt'], overwrite: ['b.txt'] });
    expect(forced.blockers).toMatchObject([{ code: 'newer-checkpoint', checkpointId: await app.idOf(5) }]);

    await app.run('undo', 3, { merge: ['a.txt'], skip: ['b.txt'] });
    expect(['a.txt', 'b.txt', 'c.txt'].map(app.read)).toEqual([
      lines({ 1: 'one', 9: 'nine' }),
      lines({ 5: 'worse' }),
      'c0\n',
    ]);
    expect(await app.statuses()).toBe('active active undone active active active');
  });

  test('a hand edit between two turns is a conflict, which a merge keeps', async () => {
    const place = testHome({ 'a.txt': lines() });
    const { session } = await place.record(source, 'Work', [turn({ 'a.txt': lines({ 1: 'one' }) })]);
    writeDated(join(place.workspace, 'a.txt'), lines({ 1: 'one', 5: 'mine' }), place.tick());
    await session.turn({ ...turn({ 'a.txt': lines({ 1: 'one', 5: 'mine', 9: 'nine' }) }), atMs: place.tick() });
    const app = await restoring(place);
    expect(fileOf(await app.plan('rewind', 1), 'a.txt')).toMatchObject({
      blocked: true,
      conflict: { cause: 'between-turns' },
    });
    await app.run('rewind', 1, { merge: ['a.txt'] });
    expect(app.read('a.txt')).toBe(lines({ 5: 'mine' }));
  });

  test('random bytes, GB18030 text and an executable come back exactly', async () => {
    const gb18030 = Buffer.from('2f2f20d6d0cec40d0a9439fc36', 'hex');
    const place = testHome({ 'blob.bin': randomBytes(4096), '中文.c': gb18030, 'run.sh': 'echo 0\n', 'gone.txt': '' });
    chmodSync(join(place.workspace, 'run.sh'), 0o750);
    const before = snapshotFolder(place.workspace);
    await place.record(source, 'Work', [
      turn({ 'blob.bin': randomBytes(99), '中文.c': gb18030.subarray(0, 7), 'run.sh': 'echo 1\n', 'gone.txt': null }),
      turn({ 'last.txt': 'last\n' }),
    ]);
    const after = snapshotFolder(place.workspace);
    const app = await restoring(place);
    await app.run('rewind', 1);
    expect(snapshotFolder(place.workspace)).toEqual(before);
    await app.run('redo', 1);
    await app.run('redo', 2);
    expect(snapshotFolder(place.workspace)).toEqual(after);
  });

  test.runIf(hasFileLinks)('links are skipped and listed, and nothing is written through one', async () => {
    const names = ['plain.txt', 'soft.txt', 'hard.txt', 'sub/in.txt'];
    const holding = (text) => Object.fromEntries(names.map((name) => [name, text]));
    const place = testHome(holding('old\n'));
    await place.record(source, 'Work', [turn(holding('new\n'))]);
    const app = await restoring(place);
    const elsewhere = join(place.home, 'elsewhere');
    mkdirSync(elsewhere);
    for (const name of ['soft.txt', 'sub']) {
      renameSync(app.pathOf(name), join(elsewhere, name));
      symlinkSync(join(elsewhere, name), app.pathOf(name));
    }
    linkSync(app.pathOf('hard.txt'), join(elsewhere, 'hard.txt'));
    const untouched = snapshotFolder(elsewhere);

    expect(codesOf(await app.plan('undo', 1, { overwrite: names }))).toContain('best-effort');
    const plan = await app.plan('undo', 1, { overwrite: names, bestEffort: true });
    expect(plan.skipped.map(({ reason }) => reason)).toEqual(['hard-link', 'symlink', 'leads-out']);
    // The dock's own restore refuses at a link, so there skipping one takes a word.
    expect(codesOf(plan)).toEqual(source === 'dsh-dock' ? ['unsafe-path', 'unsafe-path'] : []);
    await (source === 'dsh-dock'
      ? app.run('undo', 1, { skip: ['soft.txt', 'sub/in.txt'], bestEffort: true })
      : app.apply(plan));
    expect(names.map(app.read)).toEqual(['old\n', 'new\n', 'new\n', 'new\n']);
    expect(snapshotFolder(elsewhere)).toEqual(untouched);
  });
});

test('a middle turn is redone, and the turns around it stay as they are', async () => {
  const place = testHome();
  await place.record(
    'claude-code',
    'Work',
    ['a', 'b', 'c'].map((name) => turn({ [name]: name })),
  );
  const app = await restoring(place);
  await app.run('undo', 2);
  await app.run('redo', 2);
  await app.run('rewind', 1);
  await app.run('redo', 2);
  expect([['a', 'b', 'c'].map(app.read), await app.statuses()]).toEqual([[null, 'b', null], 'undone active undone']);
});

test('a preview of many files counts the lines of each and merges each', async () => {
  const all = (changes) =>
    Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`${n}.txt`, lines({ ...changes, 5: n })]));
  const place = testHome(all({}));
  await place.record('claude-code', 'Work', [turn(all({ 1: 'one' })), turn(all({ 1: 'one', 9: 'nine' }))]);
  const app = await restoring(place);
  const { files } = (await app.plan('rewind', 1)).restore;
  expect(files.map((file) => file.lines)).toEqual(Array(10).fill({ added: 2, deleted: 2 }));
  const names = Object.keys(all({}));
  await app.run('undo', 1, { merge: names });
  expect(names.map(app.read)).toEqual(Object.values(all({ 9: 'nine' })));
});

test('chosen files come from any version, and leave the statuses alone', async () => {
  const place = testHome({ 'a.txt': 'a0\n', 'b.txt': 'b0\n' });
  await place.record('claude-code', 'Work', [
    turn({ 'a.txt': 'a1\n', 'b.txt': 'b1\n' }),
    turn({ 'a.txt': 'a2\n' }, ['git push']),
  ]);
  const app = await restoring(place);
  const plan = await app.plan('restore-files', 1, { side: 'before', paths: ['a.txt'] });
  expect([outcomesOf(plan), plan.restore.effects]).toEqual([{ 'a.txt': 'write' }, []]);
  await app.apply(plan);
  expect([app.read('a.txt'), app.read('b.txt'), await app.statuses()]).toEqual(['a0\n', 'b1\n', 'active active']);

  rmSync(app.pathOf('b.txt'));
  await app.run('restore-files', 1);
  expect([app.read('a.txt'), app.read('b.txt')]).toEqual(['a1\n', 'b1\n']);
  app.write('a.txt', 'mine\n');
  expect(codesOf(await app.plan('restore-files', 2))).toEqual(['conflict']);
});

test('a copy goes to another folder, replaces nothing unasked, and works with the workspace gone', async () => {
  const place = testHome({ 'old.txt': 'old\n' });
  await place.record('dsh-dock', 'Work', [
    turn({ 'src/a.txt': 'a1\n' }),
    turn({ 'b.txt': 'b2\n', 'old.txt': null }),
    turn({ 'src/a.txt': 'a3\n' }),
  ]);
  rmSync(place.workspace, { recursive: true });
  const app = await restoring(place);
  expect(codesOf(await app.plan('undo', 3))[0]).toBe('workspace-gone');
  const folder = join(place.home, '副本 1');
  const copied = (name) => readFileSync(join(folder, name), 'utf8');

  await app.run('save-copy', 2, { folder: '"~/副本 1"', wholeSession: true });
  expect([Object.keys(snapshotFolder(folder)).length, copied('src/a.txt'), copied('b.txt')]).toEqual([
    2,
    'a1\n',
    'b2\n',
  ]);
  expect(fileOf(await app.plan('save-copy', 3, { folder }), 'src/a.txt').conflict).toEqual({ cause: 'exists' });
  await app.run('save-copy', 3, { folder, overwrite: ['src/a.txt'] });
  expect([copied('src/a.txt'), statSync(place.workspace, { throwIfNoEntry: false })]).toEqual(['a3\n', undefined]);
  for (const refused of ['relative', place.workspace, join(place.home, '.dsh', 'copy'), place.dataDir]) {
    await expect(app.plan('save-copy', 3, { folder: refused })).rejects.toMatchObject({ code: 'bad_request' });
  }
});

test('a preview sums the effects of its range, and says to reinstall when a lock file goes back', async () => {
  const place = testHome({ 'web app/yarn.lock': 'v1\n' });
  await place.record('claude-code', 'Work', [
    turn({ 'a.txt': 'a1\n' }, ['redis-cli flushall']),
    turn({ 'web app/yarn.lock': 'v2\n' }),
    { prompt: 'Ship', commands: ['ls', 'git commit -am ship && fly deploy'] },
  ]);
  const app = await restoring(place);
  const { effects, nextSteps, rewindHint } = (await app.plan('revert', 1)).restore;
  expect(effects.map(({ turnNumber, kind, command }) => [turnNumber, kind, command])).toEqual([
    [3, 'git', 'git commit -am ship'],
    [3, 'network', 'fly deploy'],
  ]);
  expect(nextSteps).toEqual(["cd 'web app' && yarn install", 'git status']);
  expect(rewindHint.en).toContain('rewind');
  expect(codesOf(await app.plan('undo', 3))).toEqual(['no-changes']);
});

test("the agent's own rewind of the code alone, between two turns, is no conflict", async () => {
  const place = testHome({ 'a.txt': 'a0\n' });
  const { session } = await place.record('claude-code', 'Work', [turn({ 'a.txt': 'a1\n' }), turn({ 'a.txt': 'a2\n' })]);
  writeDated(join(place.workspace, 'a.txt'), 'a0\n', place.tick());
  await session.turn({ ...turn({ 'a.txt': 'a3\n' }), atMs: place.tick() });
  const app = await restoring(place);
  await app.run('rewind', 2);
  expect(app.read('a.txt')).toBe('a1\n');
});

describe('abandoned turns', () => {
  async function twoAttempts() {
    const place = testHome({ 'a.txt': 'a0\n', 'b.txt': 'b0\n' });
    const { session, turnIds } = await place.record('claude-code', 'Work', [
      turn({ 'a.txt': 'a1\n' }),
      turn({ 'a.txt': 'A\n', 'only-a.txt': 'A\n' }),
      turn({ 'b.txt': 'A\n' }),
    ]);
    await session.rewind(turnIds[1]);
    await session.turn({ ...turn({ 'a.txt': 'B\n', 'only-b.txt': 'B\n' }), atMs: place.tick() });
    const app = await restoring(place);
    return { ...app, files: () => ['a.txt', 'b.txt', 'only-a.txt', 'only-b.txt'].map(app.read) };
  }

  test('hold nothing up, and a restore into their branch brings the whole of it back', async () => {
    const app = await twoAttempts();
    expect(outcomesOf(await app.plan('rewind', 1))).toEqual({
      'a.txt': 'write',
      'b.txt': 'unchanged',
      'only-a.txt': 'unchanged',
      'only-b.txt': 'delete',
    });
    const back = await app.run('revert', 3);
    expect(app.files()).toEqual(['A\n', 'A\n', 'A\n', null]);
    await app.takeBack(back);
    await app.run('revert', 1);
    await app.run('redo', 4);
    expect(app.files()).toEqual(['B\n', 'b0\n', null, 'B\n']);
    await app.run('keep', 4);
    expect(await app.statuses()).toBe('kept undone undone kept');
  });

  test('keeping one of three takes back both others, unnamed', async () => {
    const place = testHome({ 'app.js': 'start\n' });
    const { session } = await place.record('claude-code', 'Work', [turn({ 'app.js': 'base\n' })]);
    for (const name of ['a', 'b', 'c']) {
      const id = await session.turn({ ...turn({ 'app.js': name, [`${name}.js`]: name }), atMs: place.tick() });
      if (name !== 'c') await session.rewind(id);
    }
    const app = await restoring(place);
    await app.run('restore-files', 2, { attempt: { checkpointIds: [await app.idOf(2)] } });
    expect(['app.js', 'a.js', 'b.js', 'c.js'].map(app.read)).toEqual(['a', 'a', null, null]);
    expect(await app.statuses()).toBe('active active undone undone');
  });

  test('either attempt can replace the other', async () => {
    const app = await twoAttempts();
    const [a, b] = [[await app.idOf(2), await app.idOf(3)], [await app.idOf(4)]];
    await app.run('restore-files', 3, { attempt: { checkpointIds: a } });
    expect(app.files()).toEqual(['A\n', 'A\n', 'A\n', null]);
    await app.run('restore-files', 4, { attempt: { checkpointIds: b } });
    expect(app.files()).toEqual(['B\n', 'b0\n', null, 'B\n']);
  });
});
