import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openRepository } from '../../git/repository.ts';
import { runGit } from '../../git/run-git.ts';
import { tempFolder } from '../../testing/folders.ts';
import { hasFileLinks } from '../../testing/system.ts';
import { readContentFile } from '../dsh/store-files.ts';
import { isSameContent, linkSide, sideOnDisk, storedCopy } from './sides.ts';
import { inferredSide, sideInTree, withPairedModes } from './tree-sides.ts';

const target = Buffer.from('v1.conf');

function folderWithLink() {
  const folder = tempFolder();
  writeFileSync(join(folder, 'v1.conf'), 'one');
  symlinkSync('v1.conf', join(folder, 'current'));
  mkdirSync(join(folder, 'config'));
  writeFileSync(join(folder, 'config', 'main.ini'), 'port');
  return (path = '') => join(folder, path);
}

describe.runIf(hasFileLinks)('links and folders', () => {
  test('on disk, a link is its target and a folder is no file', () => {
    const at = folderWithLink();
    expect(sideOnDisk(at('config')).side).toEqual({ state: 'absent' });
    expect(sideOnDisk(at('v1.conf/below')).side).toEqual({ state: 'absent' });
    rmSync(at('v1.conf'));
    expect(sideOnDisk(at('current')).side).toEqual({ state: 'present', bytes: target, link: true });
  });

  test('in a store, neither is taken for the content', () => {
    const at = folderWithLink();
    for (const name of ['current', 'config']) {
      expect(storedCopy(at(name))).toEqual({ state: 'unknown', reason: 'not-a-file' });
      expect(readContentFile(at(name)).state).toBe('failed');
    }
  });

  test('a tree gives them as the disk does', async () => {
    const at = folderWithLink();
    for (const command of ['init', 'add .']) await runGit({ folder: at() }, command.split(' '));
    const written = await runGit({ folder: at() }, ['write-tree']);
    const opened = await openRepository(at('.git'));
    if (written.state !== 'ok' || opened.state !== 'ok') throw new Error('git made no tree');
    onTestFinished(() => opened.value.close());
    for (const path of ['current', 'config', 'v1.conf/below']) {
      const { side } = sideOnDisk(at(path));
      expect(await sideInTree(opened.value, String(written.stdout).trim(), path, () => side)).toEqual(side);
    }
  });

  test('a link differs from a file that holds its target, and takes no mode from it', () => {
    const file = { state: 'present', bytes: target, mode: 0o755 } as const;
    expect(isSameContent(linkSide(target), file)).toBe(false);
    expect(withPairedModes({ path: '/a', before: linkSide(target), after: file }).before).toEqual(linkSide(target));
  });
});

test('no other doubt hides that a side may hold later edits', () => {
  const side = { state: 'present', bytes: target, inferred: 'git-filters' } as const;
  expect(inferredSide(side, 'shell-ran-after')).toEqual(side);
  expect(inferredSide(side, 'may-include-later-edits')).toMatchObject({ inferred: 'may-include-later-edits' });
});
