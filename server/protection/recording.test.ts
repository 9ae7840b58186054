import { once } from 'node:events';
import {
  chmodSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  watch,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { runCheckup } from '../../shared/api/checkup.ts';
import { listWorkspaces } from '../../shared/api/history.ts';
import { getProtection } from '../../shared/api/protection.ts';
import { search } from '../../shared/api/search.ts';
import { LIMITS } from '../../shared/limits.ts';
import { actions } from '../services/operations/testing/scene.ts';
import { codesOf, outcomesOf } from '../services/restore/testing/restoring.ts';
import { snapshotFolder } from '../testing/folders.ts';
import { commitEverything, git } from '../testing/git-user.ts';
import { hasPosixShell, isMac } from '../testing/system.ts';
import { hookFile, protectedDirOf, storeOf } from './layout.ts';
import { hookedDay } from './testing/hooked-day.ts';

const storeIn = ({ dataDir, workspace }) => storeOf(protectedDirOf(dataDir), workspace);

describe.runIf(hasPosixShell)('in a protected workspace', () => {
  test.each([true, false])('whatever the shell did comes back to the byte (git: %s)', async (isRepository) => {
    const day = await hookedDay(
      {
        '.gitattributes': '* text eol=crlf ident\n',
        'crlf.txt': 'a\r\nb\n$Id$\n',
        'run.sh': 'go\n',
        'dir/深.txt': 'deep\n',
        'vendor/lib.c': 'c\n',
      },
      { git: isRepository },
    );
    const at = (name) => join(day.workspace, name);
    git(at('vendor'), ['init']);
    symlinkSync('crlf.txt', at('link'));
    const found = snapshotFolder(day.workspace);
    await day.session().shellTurn(() => {
      day.put({
        'crlf.txt': 'other',
        dir: null,
        'vendor/lib.c': 'd\n',
        'new/[x].bin': Uint8Array.of(0, 255),
        link: null,
      });
      day.put({ dir: 'now a file' });
      symlinkSync('run.sh', at('link'));
      chmodSync(at('run.sh'), 0o755);
    });
    const left = snapshotFolder(day.workspace);
    await day.app.rescan();
    expect(await day.app.api.all(search, { query: { q: 'vendor/lib.c' } })).toHaveLength(1);
    const plan = await day.app.plan('rewind', 1);
    expect(plan.restore.verdict).toMatchObject({ isWhole: true, fileCount: 7 });
    const operation = await day.app.apply(plan);
    expect(snapshotFolder(day.workspace)).toEqual(found);
    await day.app.takeBack(operation);
    expect(snapshotFolder(day.workspace)).toEqual(left);
  });

  test('a formatter is no lasting effect, and the removal of what is ignored is one', async () => {
    const day = await hookedDay({ '.gitignore': 'out\n', 'a.js': 'a', 'out/x': 'x' });
    await day.session().shellTurn({ 'a.js': 'a;', out: null }, 'prettier --write . && rm -rf out');
    await day.app.rescan();
    expect((await day.app.plan('undo', 1)).restore.effects).toMatchObject([{ command: 'rm -rf out' }]);
  });

  test('an edit between two turns belongs to neither, and a queued prompt starts where the last turn ended', async () => {
    const day = await hookedDay({ a: 'a0', b: 'b0' });
    const agent = day.session();
    await agent.shellTurn({ a: 'a1' });
    day.put({ b: 'mine' });
    await agent.start();
    await agent.shell('./one', { a: 'a2' });
    await agent.hook('UserPromptSubmit', { prompt: 'Queued' });
    await agent.shell('./two', { c: 'c2' });
    await agent.end();
    await agent.prompt('Queued');
    await agent.shell('./three', { a: 'a3' });
    await agent.end();
    expect([await day.changesOf(1), await day.changesOf(2), await day.changesOf(3)]).toEqual([
      { a: 'a0 a1 shell' },
      { a: 'a1 a2 shell', c: '- c2 shell' },
      { a: 'a2 a3 shell' },
    ]);
    await day.app.run('rewind', 1);
    expect(['a', 'b', 'c'].map(day.app.read)).toEqual(['a0', 'mine', null]);
  });

  test('a turn that was cut short is ended by a later snapshot, and what came after it is set apart', async () => {
    const day = await hookedDay({ a: 'a0', b: 'b0' });
    const agent = day.session();
    await agent.start();
    await agent.shell('./script', { a: 'a1' });
    await agent.rest();
    await sleep(50);
    day.put({ b: 'mine' });
    await day.app.rescan();
    const plan = await day.app.plan('undo', 1);
    expect([codesOf(plan), outcomesOf(plan)]).toEqual([[], { a: 'write', b: 'may-be-yours' }]);
    expect(await day.changesOf(1)).toEqual({ a: 'a0 a1 shell', b: 'b0 (may-include-later-edits) unknown' });
  });

  test('of two sessions at once, each has what its log names, and the rest is a guess', async () => {
    const day = await hookedDay({ a: 'a0', b: 'b0', c: 'c0' });
    const [slow, quick] = [day.session(), day.session('Other')];
    await Promise.all([slow.start(), quick.start()]);
    await quick.write('b', 'b1');
    await slow.write('a', 'a1');
    await slow.shell('./script', { c: 'c1' });
    await Promise.all([slow.end(), quick.end()]);
    expect(readdirSync(storeIn(day).snapshots)).toHaveLength(4);
    expect(await day.changesOf(1)).toEqual({
      a: 'a0 a1 tool',
      b: '(overlapping-work) (overlapping-work) unknown',
      c: 'c0 c1 shell',
    });
    expect(await day.changesOf(1, 'Other')).toMatchObject({ c: '(overlapping-work) (overlapping-work) unknown' });
    await day.app.run('undo', 1);
    expect(['a', 'b', 'c'].map(day.app.read)).toEqual(['a0', 'b1', 'c0']);
  });

  test('what a task writes after its turn makes a rewind past it a best effort', async () => {
    const day = await hookedDay({ a: 'a0' });
    const agent = day.session();
    await agent.start();
    await agent.write('a', 'a1');
    await agent.end(['b1']);
    await day.app.rescan();
    expect(codesOf(await day.app.plan('undo', 1))).toEqual([]);
    day.put({ late: 'late' });
    const plan = await day.app.plan('undo', 1);
    expect([codesOf(plan), outcomesOf(plan)]).toEqual([['best-effort'], { a: 'write', late: 'may-be-yours' }]);
  });

  test('secrets and large files are unknown and never absent, and a pattern includes what is ignored', async () => {
    const day = await hookedDay(
      { '.gitignore': 'out\nnotes\n', id_rsa: 'k0', 'out/x': 'x0', 'notes/n': 'n0', big: '' },
      { include: ['notes/'] },
    );
    await day.session().shellTurn(() => {
      day.put({ id_rsa: 'key1', 'out/x': 'x1', 'notes/n': 'n1' });
      truncateSync(join(day.workspace, 'big'), LIMITS.snapshotFileBytes + 1);
    });
    expect(await day.changesOf(1)).toEqual({
      big: ' (too-large) shell',
      id_rsa: '(sensitive) (sensitive) shell',
      'notes/n': 'n0 n1 shell',
    });
    expect(git(storeIn(day).gitDir, ['cat-file', '--batch-all-objects', '--batch'])).not.toMatch(
      /^(?:k0|key1|x[01])$/m,
    );
    expect(codesOf(await day.app.plan('undo', 1))).toContain('best-effort');
  });

  test('a file that only the ignore rules bring in or drop is neither created nor deleted', async () => {
    const day = await hookedDay({ '.gitignore': 'local\n', local: 'mine', built: 'b' }, { git: false });
    const agent = day.session();
    await agent.shellTurn({ '.gitignore': 'built\n', fresh: 'f' });
    await agent.prompt('Queued');
    await agent.shell('./script', { fresh: 'g' });
    await agent.end();
    expect([Object.keys(await day.changesOf(1)), await day.changesOf(2)]).toEqual([
      ['.gitignore', 'fresh'],
      { fresh: 'f g shell' },
    ]);
  });

  test('a file that was there unseen is never taken for a new one', async () => {
    const day = await hookedDay(
      { '.gitignore': 'local\n/app/data\nnotes\n', local: 'l', 'app/a': 'a', 'app/data/db': 'd', notes: 'n' },
      { git: false },
    );
    const agent = day.session();
    await agent.shellTurn(() => renameSync(join(day.workspace, 'app'), join(day.workspace, 'web')));
    await agent.shellTurn(() => [day.put({ '.gitignore': 'notes\n', local: null }), day.put({ local: 'edited' })]);
    await agent.start();
    await actions(day.app).run({ kind: 'protect', folders: [day.workspace], include: ['notes'] });
    await agent.shell('./script');
    await agent.end();
    expect([await day.changesOf(1), await day.changesOf(2), await day.changesOf(3)]).toMatchObject([
      { 'web/a': '- a shell', 'web/data/db': '(not-recorded) d shell' },
      { local: '(not-recorded) edited shell' },
      { notes: expect.stringMatching(/^\(not-recorded\)/) },
    ]);
  });

  test('what becomes ignored, or is ignored around a nested repository, is not stored', async () => {
    const day = await hookedDay({ '.gitignore': '*.log\n', config: 'plain' }, { git: false });
    day.put({ '.gitignore': '*.log\nconfig\n', config: 'token', 'inner/a': 'kept', 'inner/a.log': 'token' });
    git(join(day.workspace, 'inner'), ['init']);
    await day.session().start();
    expect(
      git(storeIn(day).gitDir, ['cat-file', '--batch-all-objects', '--batch']).match(/^(?:token|kept)$/gm),
    ).toEqual(['kept']);
  });

  test('what the user edits while a turn only uses its file tools stays theirs', async () => {
    const day = await hookedDay({ a: 'a0', b: 'b0' });
    const agent = day.session();
    await agent.start();
    await agent.write('a', 'a1');
    day.put({ b: 'mine', notes: 'mine' });
    await agent.shell('ls');
    await agent.end();
    await day.app.rescan();
    await day.app.run('rewind', 1);
    expect(['a', 'b', 'notes'].map(day.app.read)).toEqual(['a0', 'mine', 'mine']);
  });

  test('a folder that became a link, a private file and the whole workspace come back', async () => {
    const day = await hookedDay({ 'docs/x': 'x', diary: 'd' }, { git: false });
    const at = (name) => join(day.workspace, name);
    chmodSync(at('diary'), 0o600);
    const [found, agent] = [snapshotFolder(day.workspace), day.session()];
    await agent.shellTurn(() => [renameSync(at('docs'), at('d2')), symlinkSync('d2', at('docs')), rmSync(at('diary'))]);
    expect(await day.changesOf(1)).toEqual({
      'd2/x': '- x shell',
      diary: 'd - shell',
      docs: '- d2 shell',
      'docs/x': 'x - shell',
    });
    await day.app.run('undo', 1);
    expect(snapshotFolder(day.workspace)).toEqual(found);

    await agent.start();
    await agent.shell('./script', () => rmSync(day.workspace, { recursive: true }));
    await agent.rest();
    await day.app.rescan();
    await day.app.run('save-copy', 2, { side: 'before', folder: join(day.home, 'saved') });
    expect(snapshotFolder(join(day.home, 'saved'))).toEqual(found);
  });

  test('what another hook writes as the turn ends is the turn’s, and a later edit is not', async () => {
    const day = await hookedDay({ a: 'a0', b: 'b0', c: 'c0' });
    const agent = day.session();
    await agent.start();
    await agent.write('a', 'a1');
    await agent.end();
    day.put({ a: 'a2', b: 'b2' });
    await agent.stopHookRan([day.command, 'prettier --write .']);
    day.put({ c: 'mine' });
    await day.app.rescan();
    await day.app.run('rewind', 1);
    expect(['a', 'b', 'c'].map(day.app.read)).toEqual(['a0', 'b0', 'mine']);
  });

  test('an ignored file that cannot come back holds nothing up, and the restore says "partly"', async () => {
    const day = await hookedDay({ '.gitignore': 'scratch\n', a: 'a0', 'scratch/idea': 'i' });
    await day.session().shellTurn({ a: null, 'scratch/idea': null }, 'rm a scratch/idea');
    await day.app.rescan();
    const plan = await day.app.plan('undo', 1);
    expect([codesOf(plan), outcomesOf(plan)]).toEqual([[], { a: 'create', 'scratch/idea': 'ignored' }]);
    expect(await actions(day.app).apply(plan)).toMatchObject({ partial: true });
  });

  test('a worktree is recorded along with its project, and any other folder is not', async () => {
    const day = await hookedDay({ a: 'a0' });
    const [tree, other] = [join(day.workspace, 'trees', 'one'), join(day.home, 'other')];
    git(day.workspace, ['worktree', 'add', tree]);
    day.put({ a: 'a0' }, other);
    commitEverything(other);
    const main = day.session();
    await main.start();
    await day.session('Tree', tree).shellTurn({ a: 'a1' });
    await main.end();
    await day.session('Other', other).shellTurn({ a: 'a1' });
    expect([await day.changesOf(1), await day.changesOf(1, 'Tree'), await day.changesOf(1, 'Other')]).toEqual([
      {},
      { a: 'a0 a1 shell' },
      {},
    ]);

    await actions(day.app).run({ kind: 'protect', all: true });
    await day.session('Later', other).shellTurn({ a: 'a2' });
    expect(await day.changesOf(1, 'Later')).toEqual({ a: 'a1 a2 shell' });
  });

  test('a killed hook, its locks and a broken index cost the next turn nothing', async () => {
    const day = await hookedDay({ a: 'a0' });
    const [agent, { folder, gitDir }] = [day.session(), storeIn(day)];
    const watcher = watch(folder);
    const child = agent.spawnHook('UserPromptSubmit');
    const closed = once(child, 'close');
    await Promise.race([once(watcher, 'change'), closed]);
    try {
      process.kill(-child.pid, 'SIGKILL');
    } catch (error) {
      // macOS may report the change only once the hook has ended.
      if (!isMac) throw error;
    }
    await closed;
    watcher.close();
    mkdirSync(join(folder, 'lock'), { recursive: true });
    for (const name of ['index.lock', 'index']) writeFileSync(join(gitDir, name), 'torn');
    await agent.shellTurn({ a: 'a1' });
    expect(await day.changesOf(1)).toEqual({ a: 'a0 a1 shell' });
  });

  test('a hook that cannot record stays silent, and the dashboard and doctor say so', async () => {
    const day = await hookedDay({ a: 'a0' });
    const [agent, { gitDir }] = [day.session(), storeIn(day)];
    const problems = async () => (await day.app.api.call(getProtection)).problems;
    renameSync(join(gitDir, 'objects'), join(gitDir, 'aside'));
    await agent.shellTurn({ a: 'a1' });
    expect(await problems()).toMatchObject([{ code: 'failed', path: day.workspace }]);
    expect((await day.app.api.call(runCheckup)).findings).toContainEqual(
      expect.objectContaining({ area: 'protection', level: 'error' }),
    );
    renameSync(join(gitDir, 'aside'), join(gitDir, 'objects'));
    await agent.shellTurn({ a: 'a2' });
    expect(await problems()).toEqual([]);
    expect(await day.app.api.all(listWorkspaces)).toMatchObject([
      { protected: true, recordedAtMs: expect.any(Number) },
    ]);

    rmSync(hookFile(protectedDirOf(day.dataDir)));
    await agent.hook('UserPromptSubmit');
    agent.writer.clockMs = Date.now() + 60_000;
    agent.writer.prompt('Unseen');
    agent.writer.bash('./script');
    agent.writer.flush();
    await day.app.rescan();
    expect(await problems()).toMatchObject([{ code: 'missed', detail: 'Claude Code' }]);
    writeFileSync(day.settingsFile, '{}');
    expect((await problems())[0]).toMatchObject({ code: 'no-hook' });
  });
});
