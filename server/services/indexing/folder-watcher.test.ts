import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tempFolder } from '../../testing/folders.ts';
import { isMac } from '../../testing/system.ts';
import { FolderWatcher } from './folder-watcher.ts';

/** On macOS a watch starts a moment late, and may be told of what happened just before it. */
const settle = () => (isMac ? sleep(1000) : undefined);

test('goes on giving hints for a folder that was removed and made again', async () => {
  const folder = join(tempFolder(), 'project');
  mkdirSync(folder);
  const onHint = vi.fn();
  const hinted = () => vi.waitFor(() => expect(onHint).toHaveBeenCalledWith('store'), { timeout: 20_000 });
  const watcher = new FolderWatcher(onHint);
  onTestFinished(() => watcher.close());
  watcher.set('store', [folder]);
  await settle();
  rmSync(folder, { recursive: true });
  // Windows may keep the name taken until the watch has closed.
  await vi.waitFor(() => mkdirSync(folder), { timeout: 20_000 });
  // On macOS a watch goes by the path, so it has nothing to report yet.
  if (!isMac) await hinted();

  watcher.set('store', [folder]);
  await settle();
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
  await settle();
  watcher.set('other', [join(home, '.other')]);
  expect([watcher.set('store', [projects]), watcher.set('store', [projects])]).toEqual([true, false]);
  await settle();

  writeFileSync(join(home, 'notes.txt'), 'mine\n');
  mkdirSync(join(home, '.agent'));
  await hinted('store');
  expect(onHint).not.toHaveBeenCalledWith('other');

  expect(watcher.set('store', [projects])).toBe(true);
  await settle();
  onHint.mockClear();
  mkdirSync(projects);
  await hinted('store');
});
