import { chmodSync, existsSync, lstatSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { applyPlan, createPlan, undoOperation } from '../../../../shared/api/plans.ts';
import { ApiClient } from '../../../cli/api-client.ts';
import { entriesBelow } from '../../../files/rivals.ts';
import { launch } from '../../../testing/built-command.ts';
import { snapshotFolder } from '../../../testing/folders.ts';
import { type AppPlace, type RunningApp, testHome } from '../../../testing/running-app.ts';

export const BINARY = Uint8Array.of(0, 255, 13, 10, 0xb0, 0xa1);

/** A live session whose turns write, create and delete, and a deleted one that shares some of its content. */
export async function scene(source: string) {
  const place = testHome({ 'run.sh': 'echo 0\n', 'old.txt': 'old\r\n', 'logo.bin': BINARY });
  chmodSync(join(place.workspace, 'run.sh'), 0o750);
  const gone = await place.record(source, 'Gone', [
    { prompt: 'Try', writes: { 'run.sh': 'echo 1\n', 'try.txt': 'first\n' } },
    { prompt: 'Try again', writes: { 'try.txt': 'second\n' } },
  ]);
  await gone.session.delete();
  const live = await place.record(source, 'Live', [
    { prompt: 'Script', writes: { 'run.sh': 'echo 2\n', 'old.txt': 'older\r\n' } },
    { prompt: 'Module', writes: { 'src/深/a.ts': 'export {};\n', 'run.sh': 'echo 3\n' } },
  ]);
  return { ...place, live };
}

/** Bytes, modes and times of every file below `root`. */
export function exactly(root: string) {
  return Object.entries(snapshotFolder(root)).map(
    ([path, state]) => `${path} ${state} ${Math.round(lstatSync(join(root, path)).mtimeMs)}`,
  );
}

export function foldersIn(root: string) {
  return entriesBelow(root)
    .flatMap(({ path, isFolder }) => (isFolder ? relative(root, path) : []))
    .sort();
}

export function actions({ api }: Pick<RunningApp, 'api'>) {
  const plan = (body: Parameters<RunningApp['services']['operations']['plan']>[0]) => api.call(createPlan, { body });
  const apply = ({ id }: { id: string }) => api.call(applyPlan, { params: { id } });
  const undo = ({ operationId: id }: { operationId: string }) => api.call(undoOperation, { params: { id } });
  return { plan, apply, undo, run: async (body: Parameters<typeof plan>[0]) => apply(await plan(body)) };
}

/**
 * Lets `count` more changes reach the disk, one at a time, and then calls `fault`.
 * Returns a function that ends the interference and says whether it came to that.
 */
export function faultAfter({ services: { pool } }: RunningApp, count: number, fault: () => unknown) {
  const tasksOf = pool.tasks.bind(pool);
  const real = tasksOf('operations');
  let left = count;
  const performChanges: typeof real.performChanges = async (changes, folders) => {
    for (const change of changes) {
      await real.performChanges([change], folders);
      if (--left === 0) await fault();
    }
  };
  const faulty = new Proxy(real, {
    get: (_, name) => (name === 'performChanges' ? performChanges : Reflect.get(real, name)),
  });
  const spy = vi.spyOn(pool, 'tasks').mockImplementation((group) => (group === 'operations' ? faulty : tasksOf(group)));
  return () => {
    spy.mockRestore();
    return left <= 0;
  };
}

export const diskFull = () => Promise.reject(Object.assign(new Error('no space left on device'), { code: 'ENOSPC' }));

/** Stops the app dead after `count` changes, as a kill would. False if the work needed fewer. */
export async function crashAfter(app: RunningApp, count: number, work: () => Promise<unknown>) {
  const crashed = await new Promise((resolve, reject) => {
    faultAfter(app, count, () => new Promise(() => resolve(true)));
    work().then(() => resolve(false), reject);
  });
  // A kill waits for nothing.
  if (crashed) vi.spyOn(app.services.operations, 'stop').mockResolvedValue(undefined);
  await app.close();
  return crashed;
}

/** A data folder on another file system than the temporary homes, where this machine has one. */
export function dataDirElsewhere() {
  if (!existsSync('/dev/shm') || statSync('/dev/shm').dev === statSync(tmpdir()).dev) return undefined;
  const folder = mkdtempSync('/dev/shm/rewindow-test-');
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The built server as a process of its own, with a client for it. */
export async function serverProcess({ home, dataDir }: AppPlace, under: string[] = []) {
  const server = launch(home, ['--no-open', '--port', '0', '--data-dir', dataDir], {}, under);
  const link = await server.link();
  return { ...server, api: ApiClient.overHttp({ origin: link.origin, token: link.searchParams.get('token') ?? '' }) };
}
