import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { rangeOver } from '../../../shared/api/compare.ts';
import type { BranchRequest } from '../../../shared/api/export.ts';
import { applyPlan, createPlan, undoOperation } from '../../../shared/api/plans.ts';
import { snapshotFolder } from '../../testing/folders.ts';
import { commitEverything, git, putFile } from '../../testing/git-user.ts';
import { type RunningApp, runningApp, testHome } from '../../testing/running-app.ts';
import { actions } from '../operations/testing/scene.ts';

async function planFor(app: RunningApp, name: string, firstTurn = 1, rest: Partial<BranchRequest> = {}) {
  const turns = await app.timeline('Work');
  const range = rangeOver(turns[firstTurn - 1]?.id ?? '', turns.at(-1)?.id);
  return app.api.call(createPlan, { body: { kind: 'save-branch', name, ...range, ...rest } });
}

const logOf = (folder: string, branch: string) =>
  git(folder, ['-c', 'core.quotePath=false', 'log', '--reverse', '--format=%s', '--name-status', `main..${branch}`])
    .split('\n')
    .filter(Boolean);

describe('saving turns as a git branch', () => {
  it('writes one commit per turn, runs no hook or filter, touches nothing else, and can be undone', async () => {
    const home = testHome({ 'a.txt': 'one\n', 'old.txt': 'old\n', '.gitattributes': '* filter=spy text\n' });
    const { workspace } = home;
    commitEverything(workspace);
    const prompt = '改成 CRLF\n\ndone\nreset refs/heads/main';
    await home.record('dsh-dock', 'Work', [
      { prompt, writes: { 'a.txt': 'two\r\n', '文档/a b.bin': new Uint8Array([0, 255]) } },
      { prompt: 'Only a question' },
      { prompt: 'Tidy up', writes: { 'old.txt': null, '.env': 'KEY=1' } },
    ]);
    git(workspace, ['add', 'old.txt']);
    const ran = join(home.home, 'ran').replaceAll('\\', '/');
    putFile(workspace, '.git/hooks/reference-transaction', `#!/bin/sh\ntouch "${ran}"\n`, 0o755);
    // Git 2.54 and later also run hooks that the configuration names.
    git(workspace, ['config', 'hook.a=spy.v1.event', 'reference-transaction']);
    git(workspace, ['config', 'hook.a=spy.v1.command', `touch "${ran}"; true`]);
    git(workspace, ['config', 'filter.spy.clean', `touch "${ran}"; cat`]);
    const untouched = snapshotFolder(workspace);
    const app = await runningApp(home);

    const plan = await planFor(app, 'plan/甲');
    expect(plan).toMatchObject({
      blockers: [],
      steps: [{ type: 'create-branch' }],
      branch: { subjects: ['改成 CRLF', 'Tidy up'], leftOut: [{ path: '.env', reason: 'secret' }] },
    });
    expect(snapshotFolder(workspace)).toEqual(untouched);

    const { operationId } = await app.api.call(applyPlan, { params: plan });
    const after = snapshotFolder(workspace);
    expect(after).toMatchObject(untouched);
    expect(Object.keys(after).filter((path) => !(path in untouched) && !/objects|甲$/.test(path))).toEqual([]);
    expect(existsSync(ran)).toBe(false);
    expect(logOf(workspace, 'plan/甲')).toEqual(['改成 CRLF', 'M\ta.txt', 'A\t文档/a b.bin', 'Tidy up', 'D\told.txt']);
    expect(git(workspace, ['log', '-1', '--format=%B', 'plan/甲~']).trim()).toBe(prompt);
    expect(git(workspace, ['log', '-1', '--format=%b', 'plan/甲'])).toContain('Left out: .env');
    expect(git(workspace, ['cat-file', 'blob', 'plan/甲:a.txt'])).toBe('two\r\n');
    git(workspace, ['fsck', '--strict']);

    expect((await planFor(app, 'plan/甲')).blockers).toMatchObject([{ code: 'branch-exists' }]);
    await app.api.call(undoOperation, { params: { id: operationId } });
    expect(git(workspace, ['for-each-ref', '--format=%(refname)'])).toBe('refs/heads/main\n');
    expect(existsSync(ran)).toBe(false);
  });

  it('starts from the files as they were, in a workspace that is a subfolder', async () => {
    const home = testHome({ 'app/a.txt': '1', 'other.txt': 'other' });
    commitEverything(home.workspace);
    const folder = join(home.workspace, 'app');
    const turns = [
      { prompt: 'Groundwork', writes: { 'b.txt': 'b' } },
      { prompt: 'Second', writes: { 'a.txt': '2' } },
    ];
    const { session } = await home.record('claude-code', 'Work', turns, folder);
    writeFileSync(join(folder, 'a.txt'), 'by hand');
    await session.turn({ prompt: 'Third', atMs: home.tick(), writes: { 'a.txt': '3' } });
    const app = await runningApp(home);
    await app.api.call(applyPlan, { params: await planFor(app, 'later', 2) });
    expect(logOf(home.workspace, 'later')).toEqual([
      'Files as they were before turn 2',
      'A\tapp/b.txt',
      'Second',
      'M\tapp/a.txt',
      'Third',
      'M\tapp/a.txt',
    ]);
    expect(git(home.workspace, ['log', '-1', '--format=%b', 'later'])).toContain('edits made between turns: "a.txt"');
  });

  it('leaves out ignored files and secrets unless they are named, and turns that were undone', async () => {
    const home = testHome({ '.gitignore': 'local.json\n' });
    commitEverything(home.workspace);
    await home.record('claude-code', 'Work', [
      { prompt: 'Set up', writes: { 'a.txt': 'a', 'local.json': '{}', '.env': 'KEY=1' } },
      { prompt: 'Mistake', writes: { 'b.txt': 'b' } },
    ]);
    const app = await runningApp(home);
    await actions(app).run({ kind: 'undo', checkpointId: (await app.timeline('Work'))[1].id });
    const plan = await planFor(app, 'plain');
    expect(plan.branch).toMatchObject({ subjects: ['Set up'], undoneTurns: [2] });
    await app.api.call(applyPlan, { params: plan });
    expect(logOf(home.workspace, 'plain')).toEqual(['Set up', 'A\ta.txt']);

    const { key } = plan.branch.secrets.find(({ path }) => path === 'local.json');
    await app.api.call(applyPlan, { params: await planFor(app, 'named', 1, { keep: key }) });
    expect(logOf(home.workspace, 'named')).toEqual(['Set up', 'A\ta.txt', 'A\tlocal.json']);
  });

  it('says why it cannot, and works in a repository with no commit', async () => {
    const home = testHome();
    const { workspace } = home;
    await home.record('claude-code', 'Work', [{ prompt: 'Begin', writes: { 'a.txt': 'a', 'vendor/lib/x.c': 'x' } }]);
    const app = await runningApp(home);
    const blockerOf = async (name: string) => (await planFor(app, name)).blockers[0]?.code;
    expect(await blockerOf('fine')).toBe('no-repository');
    git(workspace, ['init']);
    for (const name of ['a b', '-f', 'a..b', 'HEAD', 'x.lock', 'a\nb'])
      expect(await blockerOf(name), name).toBe('bad-branch-name');
    for (const name of ['main', 'main/x']) expect(await blockerOf(name), name).toBe('branch-exists');
    await expect(planFor(app, 'fine', 1, { to: 'workspace' })).rejects.toThrow(/line of turns/);

    await app.api.call(applyPlan, { params: await planFor(app, 'first') });
    expect(git(workspace, ['log', '--format=%s', 'first'])).toBe('Begin\n');
    expect(readFileSync(join(workspace, '.git/HEAD'), 'utf8')).toBe('ref: refs/heads/main\n');

    git(workspace, ['update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},vendor/lib`]);
    git(workspace, ['commit', '-m', 'Add a submodule']);
    const plan = await planFor(app, 'second');
    expect(plan.branch?.leftOut).toEqual([{ path: 'vendor/lib/x.c', reason: 'submodule' }]);
    git(workspace, ['branch', 'second']);
    await expect(app.api.call(applyPlan, { params: plan })).rejects.toThrow();
    expect(git(workspace, ['rev-parse', 'second'])).toBe(git(workspace, ['rev-parse', 'main']));
  });
});
