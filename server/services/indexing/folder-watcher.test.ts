import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tempFolder } from '../../testing/folders.ts';
import { FolderWatcher } from './folder-watcher.ts';

test('goes on giving hints for a folder that was removed and made again', async () => {
  const folder = join(tempFolder(), 'project');
  mkdirSync(folder);
  const onHint = vi.fn();
  const hinted = () => vi.waitFor(() => expect(onHint).toHaveBeenCalledWith('store'), { timeout: 20_000 });
  const watcher = new FolderWatcher(onHint);
  onTestFinished(() => watcher.close());
  watcher.set('store', [folder]);
  rmSync(folder, { recursive: true });
  mkdirSync(folder);
  await hinted();

  watcher.set('store', [folder]);
  onHint.mockClear();
  writeFileSync(join(folder, 'session.jsonl'), '{}\n');
  await hinted();
});

test('follows a missing folder down as it is made, and ignores what lies beside it', async () => {
  const home = tempFolder();
  const projects = join(home, '.agent', 'projects');
  const onHint = vi.fn();
  const hinted = (storeId) => vi.waitFor(() => expect(onHint).toHaveBeenCalledWith(storeId), { timeout: 20_000 });
  const watcher = new FolderWatcher(onHint);
  onTestFinished(() => watcher.close());
  watcher.set('other', [join(home, '.other')]);
  expect([watcher.set('store', [projects]), watcher.set('store', [projects])]).toEqual([true, false]);

  writeFileSync(join(home, 'notes.txt'), 'mine\n');
  mkdirSync(join(home, '.agent'));
  await hinted('store');
  expect(onHint).not.toHaveBeenCalledWith('other');

  expect(watcher.set('store', [projects])).toBe(true);
  onHint.mockClear();
  mkdirSync(projects);
  await hinted('store');
});
