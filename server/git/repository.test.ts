import {
  appendFileSync,
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { snapshotFolder, tempFolder } from '../testing/folders.ts';
import { git as runAsUser } from '../testing/git-user.ts';
import { hasFileLinks, hasPosixShell } from '../testing/system.ts';
import { type GitRead, type ObjectFormat, objectIdOf, parseCommit, parseTree } from './objects.ts';
import { type OpenOptions, openRepository, openWorkTree } from './repository.ts';
import { isGitInstalled } from './run-git.ts';
import { SnapshotWriter } from './snapshot-writer.ts';
import { writeGit } from './write-git.ts';

const AT_MS = 1_700_000_000_000;
const blobId = (text: string) => objectIdOf('blob', Buffer.from(text));

function valueIn<Value>(read: GitRead<Value>): Value {
  if (read.state !== 'ok') throw new Error(`${read.state}: ${read.detail}`);
  return read.value;
}

function project(format: ObjectFormat = 'sha1') {
  const folder = join(tempFolder(), '项目 a');
  const gitDir = join(folder, '.git');
  const writer = new SnapshotWriter(gitDir, AT_MS, { format });
  return {
    folder,
    gitDir,
    writer,
    git: (...args: string[]) => runAsUser(folder, args).trim(),
    objectFile: (id: string) => join(gitDir, 'objects', id.slice(0, 2), id.slice(2)),
    snapshot(files: Record<string, string | Uint8Array>) {
      for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(join(folder, path)), { recursive: true });
        writeFileSync(join(folder, path), content);
      }
      return writer.snapshot(folder, AT_MS);
    },
    async open(options?: OpenOptions) {
      const repository = valueIn(await openRepository(gitDir, options));
      onTestFinished(() => repository.close());
      return repository;
    },
  };
}

afterEach(() => vi.unstubAllEnvs());

describe.each(['sha1', 'sha256'] as const)('a %s repository', (format) => {
  test('the writer and the comparison agree with git', async () => {
    const { folder, snapshot, git, open } = project(format);
    const before = snapshot({ 'a/x': '1', 'a.b': '2', a0: '3', 'same/y': '4', 'run.sh': '5', swap: '6' });
    rmSync(join(folder, 'swap'));
    rmSync(join(folder, 'a'), { recursive: true });
    chmodSync(join(folder, 'run.sh'), 0o755);
    if (hasFileLinks) symlinkSync('a0', join(folder, 'link'));
    const after = snapshot({ 'swap/说明.md': '7', a0: '' });
    git('add', '-A');
    expect(git('write-tree')).toBe(after);
    const changes = valueIn(await (await open()).changedPaths(before, after));
    const expected = git('diff-tree', '-r', '-z', '--name-only', before, after).split('\0').filter(Boolean);
    expect(changes.map(({ path }) => path)).toEqual(expected.sort());
    expect(changes.find(({ path }) => path === 'swap')).toMatchObject({ before: { mode: 0o100644 }, after: null });
  });

  test('reads packed blobs and commits, many at once, and writes nothing', async () => {
    const { folder, snapshot, writer, git, open } = project(format);
    const contents = [0, 1, 65_535, 65_536, 300_000].map((size) => Buffer.alloc(size, '\n\0\xff', 'latin1'));
    const tree = snapshot(Object.fromEntries(contents.map((bytes, index) => [`d/${index}`, bytes])));
    const first = writer.commit({ tree, message: 'one', atMs: AT_MS });
    const second = writer.commit({ tree, parents: [first], message: 'two', atMs: AT_MS + 1999 });
    writer.setRef(second, AT_MS);
    git('gc', '-q');
    const files = snapshotFolder(folder);
    const repository = await open();
    const ids = await Promise.all(
      contents.map(async (_, n) => valueIn(await repository.entryAt(second, `d/${n}`))?.id),
    );
    const blobs = await Promise.all(ids.map((id) => repository.readBlob(id ?? '')));
    expect(blobs.map((blob, index) => contents[index]?.equals(valueIn(blob)))).not.toContain(false);
    expect(valueIn(await repository.entryAt(tree, 'd/0/below'))).toBeNull();
    expect(valueIn(await repository.commits())).toMatchObject([
      { id: second, committedAtMs: AT_MS + 1000, message: 'two\n' },
      { id: first, tree },
    ]);
    expect(valueIn(await repository.commits('HEAD', first))).toHaveLength(1);
    expect(snapshotFolder(folder)).toEqual(files);
  });
});

test('a bad object costs one answer, with its own cause', async () => {
  const { snapshot, objectFile, open } = project();
  const big = 'x'.repeat(500_000);
  const tree = snapshot({ a: 'good', b: 'swapped', c: 'torn', d: big });
  copyFileSync(objectFile(blobId('good')), objectFile(blobId('swapped')));
  writeFileSync(objectFile(blobId('torn')), 'not zlib');
  const repository = await open({ limitBytes: 1000 });
  const ids = [...[big, 'swapped', 'never', 'torn', 'good'].map(blobId), tree, 'HEAD\nHEAD', '--help'];
  const reads = await Promise.all(ids.map((id) => repository.readBlob(id)));
  const unusable = expect.stringMatching(/missing|damaged/);
  expect(reads.map(({ state }) => state)).toEqual([
    'too-large',
    'damaged',
    'missing',
    unusable,
    'ok',
    'damaged',
    'damaged',
    'damaged',
  ]);
  expect((await repository.resolveRef('HEAD:a')).state).toBe('damaged');
});

test('opens from a subfolder, without a work tree, and with moved alternates', async () => {
  const { folder, gitDir, snapshot, open } = project();
  snapshot({ 'src/a': 'a' });
  const found = valueIn(await openWorkTree(join(folder, 'src')));
  await found.repository.close();
  expect(found).toMatchObject({ gitDir, root: folder, prefix: 'src/' });
  expect((await openWorkTree(tempFolder())).state).toBe('missing');
  expect((await openRepository(join(folder, 'gone'))).state).toBe('missing');
  expect((await openRepository(join(folder, 'src'))).state).toBe('unreadable');

  appendFileSync(join(gitDir, 'config'), '\tworktree = /gone/for/good\n');
  const moved = join(tempFolder(), `借 a${delimiter}b`);
  renameSync(join(gitDir, 'objects'), moved);
  mkdirSync(join(gitDir, 'objects'));
  expect((await (await open()).readBlob(blobId('a'))).state).toBe('missing');
  expect(valueIn(await (await open({ alternates: [moved] })).readBlob(blobId('a'))).toString()).toBe('a');
});

test.runIf(hasPosixShell)('runs no hook, filter, monitor, pager or fetch that a config names', async () => {
  const { folder, gitDir, snapshot, writer, open } = project();
  const tree = snapshot({ a: 'a', '.gitattributes': '* filter=x diff=x\n' });
  const marker = join(folder, 'ran');
  const program = join(gitDir, 'hooks', 'reference-transaction');
  mkdirSync(dirname(program));
  writeFileSync(program, `#!/bin/sh\ntouch "${marker}"\n`, { mode: 0o755 });
  const command = `"'${program}'"`;
  appendFileSync(
    join(gitDir, 'config'),
    `fsmonitor = ${command}\npager = ${command}\n[filter "x"]\nclean = ${command}\nsmudge = ${command}
[diff "x"]\ntextconv = ${command}\n[protocol]\nallow = always
[remote "origin"]\nurl = ${folder}\npromisor = true\nuploadpack = ${command}\n`,
  );
  const repository = await open();
  expect(valueIn(await repository.changedPaths(null, tree))).toHaveLength(2);
  expect((await repository.readBlob(blobId('never'))).state).not.toBe('ok');
  const commit = writer.commit({ tree, message: 'm', atMs: AT_MS });
  expect((await writeGit(folder, ['update-ref', 'refs/heads/x', commit])).state).toBe('ok');
  expect(existsSync(marker)).toBe(false);
  runAsUser(folder, ['hash-object', 'a']);
  expect(existsSync(marker)).toBe(true);
});

test('says so when git is not installed', async () => {
  const { folder, gitDir } = project();
  expect(await isGitInstalled()).toBe(true);
  vi.stubEnv('PATH', tempFolder());
  expect(await isGitInstalled()).toBe(false);
  expect((await openRepository(gitDir)).state).toBe('git-missing');
  expect((await openWorkTree(folder)).state).toBe('git-missing');
});

test('closing ends the process and answers what was waiting', async () => {
  const children = () => process.getActiveResourcesInfo().filter((name) => name === 'ProcessWrap').length;
  const settle = () => new Promise((resolve) => setTimeout(resolve));
  await settle();
  const before = children();
  const repository = await project().open();
  expect(children()).toBe(before + 1);
  const waiting = repository.readBlob(blobId('a'));
  await repository.close();
  await settle();
  expect((await waiting).state).toBe('unreadable');
  expect(children()).toBe(before);
});

test('no bytes crash the parsers or yield a name that leaves its folder', () => {
  const piece = fc.constantFrom('100644 ', '40000 ', '..', '/', 'a', '\0', 'x'.repeat(20), 'tree ', '\n', 'committer ');
  fc.assert(
    fc.property(fc.array(fc.oneof(piece, fc.string())), (pieces) => {
      const bytes = Buffer.from(pieces.join(''));
      expect(parseCommit('', bytes)).toBeNull();
      for (const name of parseTree(bytes, 'sha1')?.keys() ?? []) expect(name).not.toMatch(/^\.\.?$|\//);
    }),
    { numRuns: 1000 },
  );
  expect(parseTree(Buffer.from(`40000 ..\0${'x'.repeat(20)}`), 'sha1')).toBeNull();
});
