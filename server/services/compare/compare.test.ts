import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { compare, getAttempts, listBranchPoints, type Range, rangeOver } from '../../../shared/api/compare.ts';
import { getExport, getPatch } from '../../../shared/api/export.ts';
import { getFileHistory, listFiles } from '../../../shared/api/files.ts';
import { listSessions } from '../../../shared/api/history.ts';
import { fileKey } from '../../../shared/file-key.ts';
import { registry } from '../../stores/registry.ts';
import { copyFolder, snapshotFolder, tempFolder } from '../../testing/folders.ts';
import { git, putFile } from '../../testing/git-user.ts';
import { type RunningApp, runningApp, testHome } from '../../testing/running-app.ts';

const ids = async (app: RunningApp, title: string) =>
  (await app.timeline(title)).map(({ id }) => id) as [string, string, string];

async function compared(app: RunningApp, query: Range) {
  const texts: Record<string, unknown[]> = {};
  for (const { displayPath, before, after } of (await app.api.call(compare, { query })).files) {
    texts[displayPath] = [await app.text(before), await app.text(after)];
  }
  return texts;
}

describe.each(registry.map(({ adapter }) => adapter.info.source))('in %s', (source) => {
  it('compares a session, exports it, and lists the versions of a file', async () => {
    const home = testHome({ 'a.txt': 'one\n', 'b.txt': 'old\n' });
    await home.record(source, 'Work', [
      { prompt: 'First', writes: { 'a.txt': 'two\n' } },
      { prompt: 'Second', writes: { 'a.txt': 'three\nfour\n', 'b.txt': 'new\n', '新 c.txt': 'c' } },
      { prompt: 'Thanks' },
    ]);
    const untouched = snapshotFolder(home.home);
    const app = await runningApp(home);
    const [first, second] = await ids(app, 'Work');
    const range = rangeOver(first, second);
    expect(await compared(app, range)).toEqual({
      'a.txt': ['one\n', 'three\nfour\n'],
      'b.txt': ['old\n', 'new\n'],
      '新 c.txt': [null, 'c'],
    });
    expect((await app.api.call(compare, { query: range })).files[0]?.lines).toEqual({ added: 2, deleted: 1 });
    expect(await compared(app, { from: range.to, to: 'workspace' })).toEqual({});

    const copy = tempFolder();
    putFile(copy, 'a.txt', 'one\n');
    putFile(copy, 'b.txt', 'old\n');
    git(copy, ['apply'], (await app.api.raw(getExport, { query: range })).bytes);
    expect(snapshotFolder(home.workspace)).toMatchObject(snapshotFolder(copy));
    expect(Object.keys(snapshotFolder(copy))).toHaveLength(3);

    const { versions } = await app.api.call(getFileHistory, { params: { id: fileKey(join(home.workspace, 'a.txt')) } });
    expect(await Promise.all(versions.map(({ side }) => app.text(side)))).toEqual(['three\nfour\n', 'two\n', 'one\n']);
    expect(snapshotFolder(home.home)).toEqual(untouched);
  });
});

describe('compare', () => {
  it('crosses sessions and stores of one workspace, and reaches the workspace now', async () => {
    const home = testHome({ 'a.txt': '1' });
    const blog = join(home.home, 'blog');
    mkdirSync(blog);
    await home.record('claude-code', 'One', [{ prompt: 'x', writes: { 'a.txt': '2', 'only-one.txt': 'x' } }]);
    await home.record('dsh-dock', 'Two', [{ prompt: 'y', writes: { 'a.txt': '3', 'only-two.txt': 'y' } }]);
    await home.record('claude-code', 'Blog', [{ prompt: 'z', writes: { 'a.txt': 'z' } }], blog);
    const app = await runningApp(home);
    const [from = '', to = '', elsewhere = ''] = await Promise.all(
      ['One', 'Two', 'Blog'].map(async (title) => `${(await ids(app, title))[0]}:after`),
    );
    expect(await compared(app, { from, to })).toEqual({
      'a.txt': ['2', '3'],
      'only-one.txt': ['x', undefined],
      'only-two.txt': [undefined, 'y'],
    });

    rmSync(join(home.workspace, 'only-one.txt'));
    expect(await compared(app, { from: 'workspace', to: from })).toEqual({
      'a.txt': ['3', '2'],
      'only-one.txt': [null, 'x'],
    });
    renameSync(home.workspace, `${home.workspace}-moved`);
    expect((await compared(app, { from, to: 'workspace' }))['a.txt']).toEqual(['2', undefined]);

    await expect(compared(app, { from, to: elsewhere })).rejects.toThrow(/different workspaces/);
    await expect(compared(app, { from: 'workspace', to: 'workspace' })).rejects.toThrow(/must be a checkpoint/);
    await expect(compared(app, { from, to: 'abc:during' })).rejects.toThrow(/A point is/);
    await expect(compared(app, { from, to: 'abc:after' })).rejects.toMatchObject({ code: 'not_found' });
  });

  it('gives the attempts of a rewind, with their files and effects', async () => {
    const home = testHome({ 'cache.ts': 'none' });
    const { session, turnIds } = await home.record('claude-code', 'Cache', [
      { prompt: 'Prepare', writes: { 'cache.ts': 'ready' } },
      { prompt: 'Use Redis', commands: ['pnpm add redis'], writes: { 'cache.ts': 'redis', 'redis.conf': '' } },
    ]);
    await session.rewind?.(turnIds[1] as string);
    await session.turn({ prompt: 'Use a Map', atMs: home.tick(), writes: { 'cache.ts': 'map' } });
    const app = await runningApp(home);
    const [, planA, planB] = await ids(app, 'Cache');
    const params = { id: (await app.session('Cache')).id };
    expect(await app.api.all(listBranchPoints, { params })).toEqual([
      { checkpointId: planB, firstChangeId: planB, cause: 'rewind', attemptCount: 2 },
    ]);
    expect(await app.api.call(getAttempts, { params: { id: planB } })).toMatchObject({
      start: { prompt: 'Prepare' },
      attempts: [
        { turns: [{ prompt: 'Use Redis', paths: ['cache.ts', 'redis.conf'], effects: [{ kind: 'dependencies' }] }] },
        { turns: [{ prompt: 'Use a Map', paths: ['cache.ts'], effects: [] }] },
      ],
    });
    expect(await compared(app, { from: `${planA}:after`, to: `${planB}:after` })).toEqual({
      'cache.ts': ['redis', 'map'],
      'redis.conf': ['', null],
    });
  });
});

describe('a fork', () => {
  it('is an attempt beside the session that it left', async () => {
    const home = testHome();
    const { session, turnIds } = await home.record('claude-code', 'Cache', [
      { prompt: 'Prepare', writes: { 'a.ts': 'ready' } },
    ]);
    const root = join(home.home, '.claude');
    const [project = ''] = readdirSync(join(root, 'projects'));
    const logOf = (id: string) => join(root, 'projects', project, `${id}.jsonl`);
    const read = () => readFileSync(logOf(session.nativeId), 'utf8');
    const common = read();
    const planA = await session.turn({ prompt: 'Use Redis', atMs: home.tick(), writes: { 'a.ts': 'redis' } });
    const original = read();
    await session.rewind?.(planA);
    await session.turn({ prompt: 'Use a Map', atMs: home.tick(), writes: { 'a.ts': 'map' } });
    const forkId = randomUUID();
    writeFileSync(logOf(forkId), (common + read().slice(original.length)).replaceAll(session.nativeId, forkId));
    writeFileSync(logOf(session.nativeId), original);
    copyFolder(join(root, 'file-history', session.nativeId), join(root, 'file-history', forkId));

    const app = await runningApp(home);
    const sessions = await app.api.all(listSessions);
    expect(sessions).toHaveLength(2);
    for (const params of sessions) {
      const [point, ...more] = await app.api.all(listBranchPoints, { params });
      expect([point?.cause, more]).toEqual(['fork', []]);
      const { start, attempts } = await app.api.call(getAttempts, { params: { id: point?.checkpointId ?? '' } });
      expect(start?.nativeId).toBe(turnIds[0]);
      expect(attempts).toMatchObject([{ turns: [{ prompt: 'Use Redis' }] }, { turns: [{ prompt: 'Use a Map' }] }]);
      const [from = '', to = ''] = attempts.map(({ turns }) => `${turns[0]?.id}:after`);
      expect(await compared(app, { from, to })).toEqual({ 'a.ts': ['redis', 'map'] });
    }
  });
});

describe('the history of a file', () => {
  it('has one row per content across agents, with outside edits and the deletion', async () => {
    const home = testHome({ 'src/tax.ts': 'original' });
    const path = join(home.workspace, 'src/tax.ts');
    await home.record('claude-code', 'One', [
      { prompt: 'Raise it', writes: { 'src/tax.ts': 'raised', 'tax/b.md': '' } },
    ]);
    writeFileSync(path, 'by hand');
    await home.record('dsh-dock', 'Two', [
      { prompt: 'Raise it again', writes: { 'src/tax.ts': 'raised' } },
      { prompt: 'Drop it', writes: { 'src/tax.ts': null } },
      { prompt: 'Document it', writes: { 'tax/b.md': 'b' } },
    ]);
    const app = await runningApp(home);
    expect(await app.api.all(listFiles, { query: { q: 'TAX' } })).toMatchObject([
      { path, deleted: true, name: { text: 'src/tax.ts', marks: [{ start: 4, end: 7 }] } },
      { name: { text: 'tax/b.md' }, deleted: false },
    ]);
    const history = async () => {
      const { versions } = await app.api.call(getFileHistory, { params: { id: fileKey(path) } });
      return Promise.all(
        versions.map(async ({ side, origin, turn, returns, current }) => [
          await app.text(side),
          origin,
          turn?.prompt,
          returns.length,
          current,
        ]),
      );
    };
    expect(await history()).toEqual([
      [null, 'turn', 'Drop it', 0, true],
      ['by hand', 'outside', 'Raise it again', 0, false],
      ['raised', 'turn', 'Raise it', 1, false],
      ['original', 'original', 'Raise it', 0, false],
    ]);
    writeFileSync(path, 'written anew');
    expect((await history())[0]).toEqual(['written anew', 'outside', undefined, 0, true]);
    await expect(app.api.call(getFileHistory, { params: { id: 'nothing' } })).rejects.toMatchObject({
      code: 'not_found',
    });
  });
});

describe('an export', () => {
  it('names what it leaves out, and leaves secrets out only when asked', async () => {
    const home = testHome({ 'a.txt': 'old' });
    const writes = { 'a.txt': 'new', '.env': 'KEY=1', id_rsa: 'private', '../notes.txt': 'n', '.git/config': 'c' };
    await home.record('claude-code', 'Work', [{ prompt: 'Set up', writes }]);
    const app = await runningApp(home);
    const [id] = await ids(app, 'Work');
    const patch = async (query = {}) => (await app.api.raw(getPatch, { params: { id }, query })).bytes.toString();
    const patched = (text: string) => [...text.matchAll(/^diff --git a\/(\S+)/gm)].map(([, path]) => path);

    expect(patched(await patch())).toEqual(['.env', 'a.txt', 'id_rsa']);
    expect(await patch()).toMatch(/^# Left out: .*notes\.txt \(outside the workspace\)\n# Left out: \.git\/config/);
    const choice = { omitSecrets: true, keep: fileKey(join(home.workspace, '.env')) };
    expect(patched(await patch(choice))).toEqual(['.env', 'a.txt']);
    expect(await patch(choice)).toContain('# Left out: id_rsa (its name suggests a secret)');

    const zip = await app.api.raw(getExport, { query: { ...rangeOver(id), format: 'zip', omitSecrets: true } });
    const entries = Object.entries(unzipSync(zip.bytes)).map(([name, bytes]) => [name, Buffer.from(bytes).toString()]);
    expect(Object.fromEntries(entries)).toEqual({
      'before/a.txt': 'old',
      'after/a.txt': 'new',
      'NOTES.txt': expect.stringContaining('Left out: .env'),
    });
    expect(zip.headers['content-disposition']).toContain('shop-turn-1.zip');
  });

  it('leaves out a file whose backup has gone since it was last read', async () => {
    const home = testHome({ 'a.bin': new Uint8Array([0xff, 1]) });
    await home.record('claude-code', 'Work', [
      { prompt: 'x', writes: { 'a.bin': new Uint8Array([0xff, 2]), 'b.txt': 'b' } },
      { prompt: 'y' },
    ]);
    const app = await runningApp(home);
    const [id] = await ids(app, 'Work');
    const patch = async () => (await app.api.raw(getPatch, { params: { id } })).bytes.toString();
    expect(await patch()).toContain('GIT binary patch');
    rmSync(join(home.home, '.claude/file-history'), { recursive: true });
    expect(await patch()).toMatch(/^# Left out: a\.bin \(unknown: backup-missing\)\n(# .*\n)*diff --git a\/b\.txt/);
  });
});
